"""The ecosystem's own statistics. `evosim.analysis` offers them."""
