"""Figures and the HTML report. Nothing here writes a file or runs a model.

A model adds its report with one method, `Model.sections(study)`. It is called only when some run has
finished, and its first section is "Findings". `build` puts what the folder lacks at the top of that
section, and the config, versions and command at the end of the page.

    def sections(study):
        measures = [Measure("length", "Length", "turns"), Measure("capped", "Cut", percent=True, binary=True)]
        yield Section("Findings", [Finding("..."), means_table(study, measures)])
        yield sweep_section(study, measures)
        yield Section("Length", [Picture("length", "Title", "Caption.", lambda: plot_length(study))])

- `study`: the folder or folders that sections read from, and the cases (scenario and sweep point) to show.
- `parts`: what a section is made of.
- `words`: `Measure`, and numbers as text.
- `colours`, `style`: colours, blank figures, and the `@styled` decorator that every plot function wears.
  A plot function is `plot_x(results, ax=None)`; it starts with `as_study(results)` and `one_panel(ax)`.
- `estimates`: the tables of means and differences, and dots with intervals, for any measures.
- `sweeps`: `sweep_section(study, measures)`, with response curves, heat maps or sensitivity indices.
"""
