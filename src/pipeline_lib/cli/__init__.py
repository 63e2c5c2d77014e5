"""The `lexmill` command. Each module adds its subcommands and imports its libraries when run."""
