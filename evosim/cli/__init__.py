"""The `evosim` command. Each command imports what it needs when it runs, so that `--help` is instant."""

from evosim.cli.app import main

__all__ = ["main"]
