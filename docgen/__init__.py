"""The pages that are written from the code. `make docs` runs this."""
