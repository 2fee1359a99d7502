"""The `evosim` command. Each command imports what it needs when it runs, so that `--help` is instant."""

import os
import signal

__all__ = ["main"]


def main() -> None:
    """Run the command in `sys.argv`, and exit."""
    # First of all, so that SIGTERM is Ctrl-C from start to end.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    start_no_threads()
    try:
        from evosim.cli.app import run_command

        run_command()
    except KeyboardInterrupt:
        raise SystemExit(128 + signal.SIGINT) from None


def start_no_threads() -> None:
    """BLAS and Arrow would start some that evosim has no use for, and then no worker could be forked."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("JE_ARROW_MALLOC_CONF", "background_thread:false")
