"""The `chaintree` command."""
