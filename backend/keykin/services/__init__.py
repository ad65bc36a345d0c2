"""The jobs that the command line and the web share: each joins the store to the pure packages."""
