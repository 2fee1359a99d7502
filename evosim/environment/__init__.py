"""What a community lives in: the climate, the grid of patches, and changes during a run."""
