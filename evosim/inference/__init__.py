"""Questions that choose their own runs: enough replicates, a threshold, and a fit to data."""
