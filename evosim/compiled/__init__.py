"""What the models' kernels are built from: random draws, the cache, and all use of numba's internals."""
