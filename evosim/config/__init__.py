"""Reading and checking what users write: YAML, tables and settings. Knows no model."""
