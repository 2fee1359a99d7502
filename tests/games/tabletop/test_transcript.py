from pathlib import Path

import evosim
from evosim.games.tabletop.model import MODEL

SHORT_GAME = {"model": "tabletop", "players": ["hunter", "fortress"], "two_player.cards_removed": 105}


def test_a_seed_gives_the_same_game_until_the_version_changes():
    """Stored games are replayed from their seeds. If the play here changes, raise `Tabletop.version`."""
    golden = Path(__file__).with_name(f"version-{MODEL.version}.txt")
    assert evosim.simulate(SHORT_GAME, seed=19).transcript + "\n" == golden.read_text()
