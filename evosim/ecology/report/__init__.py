"""The figures, findings, warnings and methods that the ecological models share. A model's page picks them."""
