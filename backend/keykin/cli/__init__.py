"""The `keykin` command, one module a command group."""
