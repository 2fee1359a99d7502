"""A game in progress as one JSON file: the rules, the seed and every choice, from which it is replayed."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, NonNegativeInt, ValidationError

from evosim.config.errors import ConfigError
from evosim.config.files import InputFile
from evosim.config.resolve import read_settings
from evosim.config.schema import to_plain
from evosim.experiment.atomic import write_text
from evosim.games.game import Game
from evosim.games.settings import GameSettings, OwnBot


class _CardFile(BaseModel, ser_json_bytes="base64", val_json_bytes="base64"):
    name: str
    text: str
    workbook: bytes


class SavedGame(BaseModel):
    evosim_saved_game: Literal[1]
    game: str
    game_version: int
    seed: NonNegativeInt
    people: dict[NonNegativeInt, str]
    #: A card file is `{"card file": its place in files}`, and a user's bot `{"own bot": its name}`.
    settings: dict[str, Any]
    files: list[_CardFile]
    history: list[NonNegativeInt]

    @classmethod
    def of(
        cls, game: Game[Any], settings: GameSettings, seed: int, people: dict[int, str], history: list[int]
    ) -> SavedGame:
        files: list[_CardFile] = []

        def spelled(value: InputFile | OwnBot) -> dict[str, Any]:
            if isinstance(value, OwnBot):
                return {"own bot": value.name}
            files.append(_CardFile(name=value.name, text=value.text, workbook=value.workbook))
            return {"card file": len(files) - 1}

        plain = to_plain(settings, spelled)
        return cls(
            evosim_saved_game=1,
            game=game.name,
            game_version=game.version,
            seed=seed,
            people=people,
            settings=plain,
            files=files,
            history=history,
        )

    @classmethod
    def read(cls, path: Path) -> SavedGame:
        try:
            return cls.model_validate_json(InputFile.read(path, workbooks=False).text)
        except ValidationError as error:
            first = error.errors()[0]
            why = ": ".join([*map(str, first["loc"]), first["msg"]])
            raise ConfigError(f"{path} is not a saved game that this evosim can read ({why})") from None

    def write(self, path: Path) -> None:
        if path.exists():
            # Only an earlier save may be replaced.
            self.read(path)
        write_text(path, self.model_dump_json())

    def rules(self, game: Game[Any], own_bots: dict[str, OwnBot], path: Path) -> GameSettings:
        """A save names its bots but holds no code, so opening one never runs any."""
        if (self.game, self.game_version) != (game.name, game.version):
            raise ConfigError(
                f"{path} is a game of {self.game} (rules version {self.game_version}), "
                f"not {game.name} ({game.version})"
            )

        def restored(value: Any) -> Any:
            match value:
                case {"card file": int(place)} if 0 <= place < len(self.files):
                    file = self.files[place]
                    return InputFile(file.name, file.text, file.workbook)
                case {"own bot": str(name)}:
                    if name not in own_bots:
                        raise ConfigError(
                            f"{path} was played against your bot {name!r}; give its --bot again"
                        )
                    return own_bots[name]
                case dict():
                    return {key: restored(held) for key, held in value.items()}
                case list():
                    return list(map(restored, value))
            return value

        settings: GameSettings = read_settings(game.settings, restored(self.settings), str(path))
        return settings
