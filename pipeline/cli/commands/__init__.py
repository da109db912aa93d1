"""One module for each family of commands. Each lists its own in `COMMANDS`."""
