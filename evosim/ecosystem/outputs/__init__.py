"""The ecosystem's tables and summary: what they hold, and how they are made from a run."""
