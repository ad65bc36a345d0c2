from keykin.cli import main

main()
