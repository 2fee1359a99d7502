"""How long games last, and how they end."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from evosim.analysis.intervals import aggregate
from evosim.config.wording import counted
from evosim.games.report.cases import games_in, length_of, main_case, turn_name, within
from evosim.games.report.rates import RATE, draw_rates, of_case, rates_table, with_rate
from evosim.report.colours import GREY
from evosim.report.parts import Finding, Paragraph, Part, Picture, Section
from evosim.report.study import Study
from evosim.report.style import label_axes, panels, plain_ticks, styled
from evosim.report.words import listed, wrapped

_MOST_BARS = 40


def endings(study: Study) -> pd.DataFrame:
    """The rate of each `ending` in each shown case, the commonest first."""
    games = study.summary[study.summary["case"].isin([case.number for case in study.cases])]
    counts = pd.crosstab(games["case"], games["ending"])
    counts = counts[counts.sum().sort_values(ascending=False, kind="stable").index]
    rows = counts.stack().rename("count").reset_index()
    return with_rate(rows.assign(games=rows["case"].map(counts.sum(axis=1))), "count", "games")


def sections(study: Study) -> Iterator[Section]:
    rates = endings(study)
    yield Section("Findings", [*_capped(study), _finding(study, rates)])
    caption = "The grey line is the mean."
    if study.summary["capped"].any():
        caption += " Games that the turn cap stopped count at the cap, though they would have gone on."
    parts: list[Part] = [Picture("game-length", "Game length", caption, lambda: draw_lengths(study))]
    if rates["ending"].nunique() == 1:
        parts.append(Paragraph(f"Every game had the same ending: {rates['ending'].iloc[0]}."))
    else:
        title, label = "Ways of ending", "Games (%)"
        parts += [
            Picture(
                "endings", title, "With 95% intervals.", lambda: draw_rates(study, rates, "ending", label)
            ),
            rates_table(study, title, rates, "ending", "Shares of the games, with 95% intervals."),
        ]
    yield Section("Length and endings", parts)


def _capped(study: Study) -> Iterator[Finding]:
    if capped := int(study.summary["capped"].sum()):
        yield Finding(
            f"The turn cap stopped {capped:,} of {counted(len(study.summary), 'game')}. Nobody won those, "
            "and they make the mean length too short. Raise turn_cap to let them finish.",
            warning=True,
        )


def _finding(study: Study, rates: pd.DataFrame) -> Finding:
    case = main_case(study)
    games = games_in(study, case)
    mean = aggregate(games, "length").iloc[0]
    length = length_of(study).estimate(mean["mean"], mean["low"], mean["high"])
    text = f"A game{within(study, case)} lasts {length} {turn_name(study)}s on average"
    lengths = np.sort(games["length"])
    shortest, longest = lengths[len(lengths) // 20], lengths[-1 - len(lengths) // 20]
    most = "at least nine in ten" if len(lengths) >= 20 else "all"
    text += f", and {most} last {shortest} to {longest}." if shortest < longest else "."
    ways = of_case(rates, case).query("count > 0").sort_values("count", ascending=False, kind="stable")
    if len(ways) > 1:
        shares = [
            f"“{way}” ({RATE.show(share)})" for way, share in zip(ways["ending"], ways["mean"], strict=True)
        ]
        text += f" The endings are {listed(shares)}."
    return Finding(text)


@styled
def draw_lengths(study: Study) -> Figure:
    lengths = [games_in(study, case)["length"].to_numpy() for case in study.cases]
    shortest, longest = min(map(np.min, lengths)), max(map(np.max, lengths))
    step = (longest - shortest) // _MOST_BARS + 1
    edges = np.arange(shortest, longest + step + 1, step) - 0.5
    figure, axes = panels(len(lengths), 4 if len(lengths) > 6 else 3, 1.6, sharex=True, sharey=True)
    for ax, case, values in zip(axes, study.cases, lengths, strict=True):
        shares = 100 * np.histogram(values, edges)[0] / len(values)
        ax.bar(edges[:-1] + step / 2, shares, 0.85 * step, color=case.colour)
        ax.axvline(values.mean(), color=GREY, linewidth=0.7)
        label_axes(ax, title=wrapped(case.label, 26, 2) if len(lengths) > 1 else "")
        plain_ticks(ax.xaxis, whole=True)
    axes[0].set_xlim(edges[0] - step, edges[-1] + step)
    figure.supxlabel(length_of(study).label)
    figure.supylabel("Games (%)")
    return figure
