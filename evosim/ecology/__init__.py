"""What the ecological models share: settings, own species and measures, surveys, and a run in progress."""
