"""The report on gods and peoples, against its stored tables."""

import numpy as np
import pytest

from evosim.analysis import aggregate
from evosim.games.civilisations.report import CAUSES
from evosim.report.parts import Paragraph, Picture
from tests.report.games.reading import findings, frame, parts_of, study_of, table

OWN_PICTURES = {"generations", "deaths"}


def drawn(parts):
    return {
        p.name
        for p in parts
        if isinstance(p, Picture) and p.name in OWN_PICTURES and len(frame(parts, p.name))
    }


def test_population_deaths_and_rules_agree_with_the_tables(tmp_path):
    scenarios = {"careless": {"players": ["random"] * 2}, "careful": {"players": ["heuristic"] * 2}}
    study = study_of(tmp_path, model="civilisations", replicates=5, turn_cap=8, scenarios=scenarios)
    results, parts = study.sources[0], parts_of(study)

    fourth = results.table("generations").query("scenario == 'careless' and generation == 4")
    fourth = fourth.assign(size=fourth["males"] + fourth["females"])
    ours = (
        frame(parts, "generations", "careless").query("measure == 'population' and generation == 4").iloc[0]
    )
    logs = aggregate(fourth.query("size > 0").assign(log=lambda rows: np.log(rows["size"])), "log").iloc[0]
    assert list(ours[["mean", "high"]]) == pytest.approx([np.exp(logs["mean"]), np.exp(logs["high"])])
    worlds = fourth.groupby("run")[["size", *CAUSES]].sum()
    ours = frame(parts, "deaths", "careless").query("cause == 'Hardship' and generation == 4").iloc[0]
    assert (
        0
        < ours["percent_of_people"]
        == pytest.approx(100 * (worlds["hardship_deaths"] / worlds.sum(axis=1)).mean())
    )

    dead = results.summary.query("scenario == 'careless'")[list(CAUSES)]
    share = f"{(dead['hardship_deaths'] / dead.sum(axis=1)).mean():.1%}"
    assert table(parts, "Shares of a game's deaths")["careless"]["Hardship"].text == share
    assert f"hardship ({share})" in findings(parts)

    swaps = results.table("rules").query("scenario == 'careless' and rule == 'swap refused'")["times"]
    row = table(parts, "Every rule")["swap refused"]
    assert [cell.text for cell in row.values()] == [f"{(swaps > 0).mean():.1%}", f"{swaps.mean():.2f}"]
    assert drawn(parts) == OWN_PICTURES


@pytest.mark.parametrize(
    ("config", "pictures", "words"),
    [
        ({"turn_cap": 1}, {"generations"}, "Nobody died."),
        (
            {"eden": {"outgrown_at": 0, "hardship": {"food": 100}}, "rolls.possibility": 1},
            OWN_PICTURES,
            "war begun",
        ),
    ],
    ids=["nobody dies", "everybody dies"],
)
def test_a_single_odd_game_has_a_report(tmp_path, config, pictures, words):
    parts = parts_of(study_of(tmp_path, model="civilisations", replicates=1, **config))
    assert drawn(parts) == pictures
    assert any(words in part.text for part in parts if isinstance(part, Paragraph))
