"""What Python users hold: runs, results and the functions that make them."""
