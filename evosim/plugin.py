"""All that a model in a package of its own needs."""

from evosim.config.kinds import Choice, Flag, Number, Text, Whole
from evosim.config.schema import Conflict, Settings, setting
from evosim.model_base import Cost, Model, Outcome, Request
from evosim.report.parts import Finding, Paragraph, Picture, Section, Table

__all__ = [
    "Choice",
    "Conflict",
    "Cost",
    "Finding",
    "Flag",
    "Model",
    "Number",
    "Outcome",
    "Paragraph",
    "Picture",
    "Request",
    "Section",
    "Settings",
    "Table",
    "Text",
    "Whole",
    "setting",
]
