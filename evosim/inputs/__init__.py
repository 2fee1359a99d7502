"""Readers of users' series, maps and tables. They know no model."""
