"""The food web's report and figures."""
