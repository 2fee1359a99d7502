"""The ecosystem's report. `page` lists its figures."""
