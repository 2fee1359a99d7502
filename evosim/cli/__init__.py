"""The `evosim` command. Each command imports what it needs when it runs, so that `--help` is instant."""

import signal

__all__ = ["main"]


def main() -> None:
    """Run the command in `sys.argv`, and exit."""
    # First of all, so that SIGTERM is Ctrl-C from start to end.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        from evosim.cli.app import run_command

        run_command()
    except KeyboardInterrupt:
        raise SystemExit(128 + signal.SIGINT) from None
