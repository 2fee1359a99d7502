"""The names of a results folder's files."""

from pathlib import Path

SUMMARY, FAILURES, CONFIG, REPORT = "summary.csv", "failures.csv", "resolved-config.yaml", "report.html"
PRIVATE_FOLDER = ".evosim"


def figures_of(page: Path) -> Path:
    """The folder that holds a report's figures."""
    return page.with_name("figures" if page.name == REPORT else f"{page.stem}-figures")
