"""The balance study: seats, bots, length, endings and cards, from the tables that every game has.

A game needs nothing more. To add to the study, give its folder a module called `report`:

    def sections(study: Study) -> Iterator[Section]:
        return balance_study(study, _own(study), measures=[Measure("wars", "Wars")], card="development")

    def _own(study: Study) -> Iterator[Section]:
        rates = with_rate(totals(study, "seats", by=["deck"], sums=["win_share"]), "win_share", "rows")
        yield Section(FINDINGS, [Finding("...")])
        yield Section("Decks", [rates_table(study, "Win rate by deck", rates, "deck")])

Sections must cope with a single game, with games that nobody won, and with tables that have no rows.

- `cases`: the usual measures; the `main_case`, a case's games and settings, and a table's `totals`.
- `rates`: rates with intervals, which of them stand out, and their text, tables and figures.
- `course`: means turn by turn and their figure, and the rules that came up.
- `strength`: the whole report of `evosim cards`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence

from evosim.games.report import cards, course, players
from evosim.games.report.cases import CAPPED, FIRST_SEAT, MARGIN, TOP_SCORE, length_of
from evosim.models import find_model
from evosim.report.estimates import differences_table, means_table
from evosim.report.parts import Finding, Paragraph, Section
from evosim.report.study import Study
from evosim.report.sweeps import sensitivity_findings, sweep_section
from evosim.report.words import Measure

FINDINGS = "Findings"


def balance_study(
    study: Study,
    own: Iterable[Section] = (),
    *,
    measures: Sequence[Measure] = (FIRST_SEAT, TOP_SCORE, MARGIN),
    card: str = "card",
    card_name: Callable[[str], str] = str,
    seat_note: str = "",
    card_note: str = "",
) -> Iterator[Section]:
    """The shared sections and then a game's `own`, with the parts of all those called `FINDINGS` on top.

    `measures` are summary columns for the tables and sweeps; the length is added, and capped games if there
    are any. `card` is what the `cards` table counts, and `card_name` spells one for people. The notes are
    sentences for the captions: what sets the seats apart, and what it means to use a card.
    """
    game = find_model(study.model)
    shown = [length_of(study), *(measure for measure in measures if measure.column in study.summary)]
    shown += [CAPPED] if study.summary["capped"].any() else []
    found = [
        *players.sections(study, seat_note),
        *course.sections(study),
        *cards.sections(study, card, card_name, card_note),
        *own,
    ]
    parts = [part for section in found if section.title == FINDINGS for part in section.parts]
    parts += [*players.scenario_findings(study, shown), *sensitivity_findings(study, shown)]
    parts += [Finding(text, warning=True) for text in (game.warnings(study) if game else ())]
    parts.sort(key=lambda part: (not isinstance(part, Finding), not getattr(part, "warning", False)))
    tables = [differences_table(study, shown), means_table(study, shown)]
    yield Section(FINDINGS, [*parts, _scope(study), *filter(None, tables)])
    yield sweep_section(study, shown)
    yield from (section for section in found if section.title != FINDINGS)


sections = balance_study


def _scope(study: Study) -> Paragraph:
    text = "All this is the game as these bots play it. Ranges in brackets are 95% intervals."
    finished = study.summary["case"].nunique()
    if len(study.cases) < finished:
        text += f" The findings and the detailed sections cover {len(study.cases)} of {finished:,} cases."
    return Paragraph(text)
