from keykin.cli.main import main

main()
