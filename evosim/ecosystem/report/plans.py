"""Moved to `evosim.report.plans`."""

from evosim.report.plans import *  # noqa: F403
