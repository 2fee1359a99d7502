"""What drives the kernel: it turns settings into rules, allocates the arrays, and plays a run in chunks."""
