"""Figures and the HTML report. Nothing here writes a file or runs a model.

A model adds its report with `Model.sections(study)`, which is called once some run has finished:

    def sections(study):
        measures = [Measure("length", "Length", "turns"), Measure("capped", "Cut", percent=True, binary=True)]
        yield Section("Findings", [Finding("..."), means_table(study, measures)])
        yield sweep_section(study, measures)
        yield Section("Length", [picture(study, plot_length, "Title", "Caption.")])

A plot function wears `@styled`, draws a tidy frame with a `Chart`, and returns its `finish()`.
"""
