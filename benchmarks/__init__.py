"""Speed, memory and bot strength, measured against their targets by `make bench`."""
