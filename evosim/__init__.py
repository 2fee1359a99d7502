"""An ecological Monte Carlo simulator."""
