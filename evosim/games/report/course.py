"""The course of the games: how long they last, how they end, their turns, and the rules that come up."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from evosim.analysis.intervals import aggregate, margin
from evosim.config.wording import counted
from evosim.games.report.cases import games_in, length_of, main_case, of_case, totals, turn_name
from evosim.games.report.rates import RATE, rates_picture, rates_table, with_rate
from evosim.report.cases import by_case, case_chart, in_case, labelled
from evosim.report.charts import By, Chart
from evosim.report.colours import GREY
from evosim.report.parts import Finding, Paragraph, Part, Picture, Section, Table
from evosim.report.study import Study
from evosim.report.style import from_zero, plain_ticks, styled
from evosim.report.words import listed

_MOST_BARS = 40
#: A turn that fewer of the games reach is left out: those few are far from typical.
FEWEST_GAMES = 0.1


def endings(study: Study) -> pd.DataFrame:
    """The rate of each `ending` in each shown case, the commonest first."""
    games = games_in(study, *study.cases)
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
        title = "Ways of ending"
        parts += [
            rates_picture(study, "endings", title, "With 95% intervals.", rates, "ending", "Games (%)"),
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
    text = f"A game{in_case(study, case)} lasts {length} {turn_name(study)}s on average"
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


def lengths_frame(study: Study) -> pd.DataFrame:
    """For each case, the games that last from `shortest` to `longest` turns, and its `mean_length`."""
    lengths = {case.number: games_in(study, case)["length"] for case in study.cases}
    least, most = min(map(min, lengths.values())), max(map(max, lengths.values()))
    step = (most - least) // _MOST_BARS + 1
    edges = np.arange(least, most + step + 1, step)
    bins, frames = pd.DataFrame({"shortest": edges[:-1], "longest": edges[1:] - 1}), []
    for case, own in lengths.items():
        percent = 100 * np.histogram(own, edges)[0] / len(own)
        frames.append(bins.assign(case=case, percent_of_games=percent, mean_length=own.mean()))
    return pd.concat(frames)


@styled
def draw_lengths(study: Study) -> Axes:
    chart = case_chart(study, lengths_frame(study), None, length_of(study).label, "Games (%)")
    for facet in chart:
        rows = facet.rows
        middle, width = (rows["shortest"] + rows["longest"]) / 2, rows["longest"] - rows["shortest"] + 1
        facet.ax.bar(middle, rows["percent_of_games"], 0.85 * width, color=facet.look.colour)
        facet.ax.axvline(rows["mean_length"].iloc[0], color=GREY, linewidth=0.7)
        facet.ax.set_xlim(middle.min() - 1.5 * width.max(), middle.max() + 1.5 * width.max())
        plain_ticks(facet.ax.xaxis, whole=True)
    return chart.finish()


def means_by_turn(
    study: Study,
    columns: Sequence[str],
    derive: Callable[[pd.DataFrame], pd.DataFrame] = lambda piece: piece,
    reads: Sequence[str] | None = None,
) -> pd.DataFrame:
    """For each case, turn and `measure` (one of `columns`): the `games`, and `mean`, `low` and `high`.

    The table named for the turns, such as `rounds`, needs one row for each game and turn, or `derive` must
    make those from the columns it `reads`.
    """
    turn = turn_name(study)

    def tidy(piece: pd.DataFrame) -> pd.DataFrame:
        rows = derive(piece).melt(["case", turn], list(columns), "measure")
        return rows.assign(square=rows["value"] ** 2)

    stored = [turn, *(reads or columns)]
    sums = totals(study, f"{turn}s", ["measure", turn], ["value", "square"], derive=tidy, reads=stored)
    sums = sums[sums["rows"] >= FEWEST_GAMES * sums.groupby("case")["rows"].transform("max")]
    games, mean = sums["rows"], sums["value"] / sums["rows"]
    variance = (sums["square"] - sums["value"] * mean).clip(lower=0) / np.maximum(1, games - 1)
    reach = margin(np.sqrt(variance), games)
    return sums[["case", "measure", turn]].assign(games=games, mean=mean, low=mean - reach, high=mean + reach)


def turns_picture(
    study: Study, title: str, caption: str, means: pd.DataFrame, titles: Mapping[str, str], log: str = ""
) -> Picture:
    """`means_by_turn`, in a panel for each measure in `titles`. The measure `log` gets a logarithmic axis."""
    turn = turn_name(study)
    caption += f" {turn.title()}s that fewer than {FEWEST_GAMES:.0%} of the games reached are left out."
    return Picture(f"{turn}s", title, caption, lambda: _draw_turns(study, means, turn, titles, log))


@styled
def _draw_turns(study: Study, means: pd.DataFrame, turn: str, titles: Mapping[str, str], log: str) -> Axes:
    chart = Chart(labelled(study, means), panels=By("measure", titles), x=turn.title(), share="x", height=1.9)
    chart.curves(turn, "mean", by_case(study))
    for facet in chart:
        if facet.value == log:
            facet.ax.set_yscale("log")
            facet.ax.set_ylim(min(facet.ax.get_ylim()[0], 10), max(facet.ax.get_ylim()[1], 100))
            plain_ticks(facet.ax.yaxis)
        else:
            from_zero(facet.ax)
        plain_ticks(facet.ax.xaxis, whole=True)
    return chart.finish()


def rules_section(study: Study, rules: Sequence[str]) -> Section:
    """How often each of the `rules` came up, from a `rules` table with `rule` and `times`."""

    def by_game(piece: pd.DataFrame) -> pd.DataFrame:
        return piece.query("times > 0").groupby(["case", "run", "rule"], as_index=False, observed=True).sum()

    counts = totals(study, "rules", ["rule"], ["times"], derive=by_game)
    idle = [f"“{rule}”" for rule in rules if rule not in set(counts["rule"])]
    text = f"Of the {len(rules)} rules that depend on the play, {len(rules) - len(idle)} came up."
    parts: list[Part] = [
        Paragraph(text + f" These games say nothing of {listed(idle, len(idle))}." * bool(idle))
    ]
    header = ["Rule", "Games", "Times a game"]
    for case in study.cases:
        own = of_case(counts, case).set_index("rule")[["rows", "times"]].reindex(rules, fill_value=0)
        rates = own.sort_values(["rows", "times"], ascending=False) / len(games_in(study, case))
        rows = [[rule, RATE.show(games), f"{times:.2f}"] for rule, games, times in rates.itertuples()]
        parts.append(Table(f"Every rule{in_case(study, case)}", header, rows, folded=True))
    return Section("Rules in play", parts)
