"""Who wins: by seat, by bot, and how each scenario changes that, game by game against the baseline."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from evosim.analysis.contrasts import compare
from evosim.analysis.intervals import wilson
from evosim.config.wording import counted
from evosim.games.report.cases import games_in, main_case, of_case, seat_count, totals
from evosim.games.report.rates import RATE, rates_picture, rates_table, stands_out, with_rate
from evosim.report.cases import in_case
from evosim.report.estimates import is_clear
from evosim.report.parts import Finding, Part, Section, Table
from evosim.report.study import Case, Study
from evosim.report.words import Measure, listed

_MOST_FINDINGS = 4


def comparable(study: Study) -> list[Case]:
    """The other cases with as many seats as the main one. A win rate means something else at other tables."""
    main = main_case(study)
    return [c for c in study.cases if c is not main and seat_count(study, c) == seat_count(study, main)]


def bot_changes(study: Study) -> pd.DataFrame:
    """`compare` for the win rate of each `bot` that has rivals of another kind, here and in the main case."""
    main, keys = main_case(study), ["case", "bot", "replicate"]
    runs = np.concatenate([case.runs for case in (main, *comparable(study))])
    pieces = study.pieces("seats", [*keys, "win_share"], runs)
    shares = [piece.groupby(keys, as_index=False)["win_share"].mean() for piece in pieces]
    games = pd.concat(shares, ignore_index=True)
    games = games[games.groupby("case")["bot"].transform("nunique") > 1]
    games = games[games["bot"].isin(of_case(games, main)["bot"])]
    if games["case"].nunique() < 2:
        return pd.DataFrame(columns=["case", "bot"])
    gaps = compare(games, "win_share", {"case": main.number}, "bot")
    return gaps.assign(mean=gaps["difference"], clear=list(map(is_clear, gaps.to_dict("records"))))


def bot_changes_table(study: Study) -> Iterator[Table]:
    gaps = study.once(bot_changes)
    caption = (
        "In percentage points (pp), game by game on the same deals where the seeds match. "
        "Bold changes have a 95% interval that leaves out 0."
    )
    if len(gaps):
        title = f"Change in win rate from {main_case(study).label}"
        yield rates_table(study, title, gaps.sort_values("bot"), "bot", caption, signed=True)


def scenario_findings(study: Study, measures: Sequence[Measure]) -> Iterator[Finding]:
    """A sentence for each of the first few scenarios. A sweep has its curves instead."""
    main, others = main_case(study), comparable(study)[:_MOST_FINDINGS]
    if study.axes or not others or study.replicates < 2:
        return
    games = games_in(study, main, *others)
    gaps = {measure: compare(games, measure.column, {"case": main.number}) for measure in measures}
    for case in others:
        clear = [
            f"{measure.name.lower()} ({_amount(measure, gap['difference'])})"
            for measure, frame in gaps.items()
            for gap in of_case(frame, case).to_dict("records")
            if is_clear(gap)
        ]
        clear += [
            f"{gap['bot']}'s win rate ({RATE.show(gap['difference'], True)})"
            for gap in of_case(study.once(bot_changes), case).to_dict("records")
            if is_clear(gap)
        ]
        outcome = f"differs in {listed(clear)}" if clear else "changes nothing that these games can detect"
        yield Finding(f"Against “{main.label}”, “{case.label}” {outcome}.")


def _amount(measure: Measure, difference: float) -> str:
    if measure.percent:
        return RATE.show(difference, signed=True)
    return f"{measure.show(difference, signed=True)} {measure.unit}".rstrip()


_CAPTION = (
    "A shared win counts in part, and a game that nobody won counts for none. "
    "Bold rates are too far from an even share for chance, even allowing for how many there are in the row."
)
#: Fewer turns than this in each seat, and one turn more or less tilts the rates by seat.
_ENOUGH_ROTATIONS = 20
#: With this many games, a win rate is known to within 10 points.
_ENOUGH_GAMES = 100


def seat_totals(study: Study) -> pd.DataFrame:
    return totals(study, "seats", ["seat", "bot"], ["win_share"])


def win_rates(study: Study, by: str) -> pd.DataFrame:
    """For each case and `seat` or `bot`: the win rate of one such seat, the `even` share, and `clear`."""
    rates = study.once(seat_totals).groupby(["case", by], as_index=False)[["rows", "win_share"]].sum()
    cases = rates.groupby("case")
    games = rates["case"].map(study.summary["case"].value_counts())
    decided, seats = cases["win_share"].transform("sum"), cases["rows"].transform("sum") / games
    held = rates["rows"] / games
    # A bot's seats can't all win one game, so the game is the trial, and its rate is then split among them.
    rates = with_rate(rates.assign(games=games), "win_share", "games")
    rates[["mean", "low", "high"]] = rates[["mean", "low", "high"]].div(held, axis=0)
    # With two, each rate is the other's mirror, so there is only one comparison.
    rivals = cases["rows"].transform("size")
    clear = stands_out(rates["win_share"], decided, held / seats, rivals.where(rivals != 2, 1))
    return rates.assign(even=decided / games / seats, clear=clear, rivals=rivals)


def sections(study: Study, note: str) -> Iterator[Section]:
    seats = win_rates(study, "seat")
    seats["name"] = [f"Seat {seat}" for seat in seats["seat"]]
    bots = win_rates(study, "bot").query("rivals > 1")
    # One order for all cases, so that their panels can be compared.
    order = bots.groupby("bot")["mean"].transform("first")
    bots = bots.assign(name=bots["bot"], order=-order).sort_values(["case", "order", "bot"])
    warnings = [*_few_games(study), *_uneven_rotation(study, bots)]
    yield Section("Findings", [*warnings, *_seat_findings(study, seats), *_bot_findings(study, bots)])

    rotation = "Bots move one seat on with each game, so that skill doesn't pass for a seat's advantage."
    caption = f"95% intervals; the grey line is an even share. {note} {rotation}"
    yield Section("Seats", _parts(study, "seat", seats, caption))
    if len(bots):
        caption = "For one seat that the bot holds, with 95% intervals. The grey line is an even share."
        yield Section("Bots", [*_parts(study, "bot", bots, caption), *bot_changes_table(study)])


def _parts(study: Study, kind: str, rates: pd.DataFrame, caption: str) -> list[Part]:
    title = f"Win rate by {kind}"
    return [
        rates_picture(study, f"wins-by-{kind}", title, caption, rates, kind, "Games won (%)"),
        rates_table(study, title, rates, "name", _CAPTION),
    ]


def _few_games(study: Study) -> Iterator[Finding]:
    # A single replicate has the page's own warning.
    if 1 < (games := study.replicates) < _ENOUGH_GAMES:
        low, _ = wilson(games / 2, games)
        yield Finding(
            f"With {games} games, a win rate may be {100 * (0.5 - low):.0f} points out, so only a very "
            "uneven game would show. Raise --replicates: 400 games bring that to 5 points.",
            warning=True,
        )


def _uneven_rotation(study: Study, bots: pd.DataFrame) -> Iterator[Finding]:
    for case in study.cases:
        games, seats = len(games_in(study, case)), seat_count(study, case)
        if len(of_case(bots, case)) and games % seats and games < _ENOUGH_ROTATIONS * seats:
            yield Finding(
                f"With {counted(games, 'game')} for {seats} seats{in_case(study, case)}, the bots have not "
                f"had each seat equally often, which mixes seat and skill. Use a multiple of {seats} games.",
                warning=True,
            )
            return


def _seat_findings(study: Study, seats: pd.DataFrame) -> Iterator[Finding]:
    main = main_case(study)
    yield Finding(_spread(study, main, of_case(seats, main), "seat"))
    uneven = [
        f"“{case.label}” ({listed(_standing_out(rows, 'seat', brief=True), 3)})"
        for case in study.cases
        if case is not main and (rows := of_case(seats, case))["clear"].any()
    ]
    if uneven:
        also = "also " if of_case(seats, main)["clear"].any() else ""
        yield Finding(f"The seat {also}matters in {listed(uneven, 4)}.")


def _bot_findings(study: Study, bots: pd.DataFrame) -> Iterator[Finding]:
    # The baseline may seat only one kind of bot.
    for case in (main_case(study), *study.cases):
        if len(rows := of_case(bots, case)) and rows["even"].iloc[0]:
            yield Finding(_spread(study, case, rows, "bot"))
            return


def _standing_out(rates: pd.DataFrame, kind: str, brief: bool = False) -> Iterator[str]:
    """All that are clearly off an even share, since the highest may not be clearly above the next."""
    for row in rates[rates["clear"]].sort_values("mean", ascending=False, kind="stable").to_dict("records"):
        name = row["name"].lower() if kind == "seat" else row["name"]
        yield f"{name} wins {RATE.show(row['mean']) if brief else RATE.text(row)}"


def _spread(study: Study, case: Case, rates: pd.DataFrame, kind: str) -> str:
    even, where = rates["even"].iloc[0], in_case(study, case)
    if not even:
        return f"Nobody won a game{where}."
    if rates["clear"].any():
        verdict = f"The {kind} matters{where}: {listed(_standing_out(rates, kind))}"
    else:
        verdict = f"No {kind} is clearly better than another{where}: each wins {RATE.span(rates)}"
    each = " for each seat that it holds" if (rates["rows"] > rates["games"]).any() else ""
    return f"{verdict} of games{each}. An even share is {RATE.show(even)}."
