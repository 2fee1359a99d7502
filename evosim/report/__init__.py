"""Figures and the HTML report. Nothing here writes a file or runs a model.

A model adds its report with one method, `Model.sections(study)`. It is called only when some run has
finished, and its first section is "Findings". `build` puts what the folder lacks at the top of that
section, and the config, versions and command at the end of the page.

    def sections(study):
        measures = [Measure("length", "Length", "turns"), Measure("capped", "Cut", percent=True, binary=True)]
        yield Section("Findings", [Finding("..."), means_table(study, measures)])
        yield sweep_section(study, measures)
        yield Section("Length", [picture(study, plot_length, "Title", "Caption.")])

- `study`: the folder or folders that sections read from, and the cases (scenario and sweep point) to show.
- `parts`: what a section is made of.
- `words`: `Measure`, and numbers as text.
- `reading`: stored tables as frames of means and bands, without loading them whole.
- `charts`, `cases`, `marks`: a `Chart` draws a tidy frame, which is also the figure's CSV. A plot function
  is `plot_x(results, ax=None)`, wears `@styled`, starts with `as_study(results)`, and returns `finish()`.
- `pictures`: a plot function as a part.
- `estimates`: the tables of means and differences, for any measures.
- `sweeps`: `sweep_section(study, measures)`, with response curves, heat maps or sensitivity indices.
"""
