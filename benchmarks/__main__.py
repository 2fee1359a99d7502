"""Run the benchmark groups, print a table for each, and exit with 1 if a target is missed."""

import argparse
import os
import platform
import sys
from collections.abc import Iterator
from importlib import import_module, metadata

from benchmarks.row import Row

GROUPS = (
    "kernel",
    "sizes",
    "landscapes",
    "real_maps",
    "against_mesa",
    "foodweb",
    "sweeps",
    "reports",
    "against_release",
    "questions",
    "games",
    "microbes",
    "civilisations",
    "arena",
)
_VERDICTS = {True: "met", False: "**missed**", None: ""}


def describe_machine() -> str:
    from llvmlite.binding import get_host_cpu_name

    libraries = ", ".join(f"{name} {metadata.version(name)}" for name in ("numba", "numpy"))
    machine = f"{os.cpu_count()} cores of {platform.machine()} ({get_host_cpu_name()})"
    return f"{machine}, {platform.system()}, Python {platform.python_version()}, {libraries}"


def rows_of(group: str, yardstick: str | None) -> Iterator[Row]:
    module = import_module(f"benchmarks.{group}")
    if group == "kernel" and yardstick:
        yield from module.against_yardstick(yardstick)
    yield from module.measure()


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(GROUPS)}; default all")
    parser.add_argument("--yardstick", help="a program that prints its own 'X ns per species-round'")
    arguments = parser.parse_args()
    if unknown := [group for group in arguments.groups if group not in GROUPS]:
        parser.error(f"no group is called {unknown[0]}. The groups are {', '.join(GROUPS)}")
    if arguments.yardstick and not os.access(arguments.yardstick, os.X_OK):
        parser.error(f"the yardstick {arguments.yardstick} is not a program that can be run")

    print(describe_machine())
    missed = 0
    for group in arguments.groups or GROUPS:
        print(f"\n## {group}\n\n| Measure | Result | Target | |\n|---|---|---|---|", flush=True)
        for row in rows_of(group, arguments.yardstick):
            print(f"| {row.measure} | {row.result} | {row.target} | {_VERDICTS[row.met]} |", flush=True)
            missed += row.met is not None and not row.met
    print(f"\nTargets missed: {missed}")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
