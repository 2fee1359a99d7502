"""The game's settings. Where the published rules give a number, it is the default."""

from collections.abc import Iterator
from typing import Annotated

from evosim.config.kinds import Choice, Number, Whole, fold
from evosim.config.schema import Conflict, Settings, setting
from evosim.games.civilisations.catalogue import NEEDS, Catalogue, Named, read_catalogue, unknown_entry
from evosim.games.civilisations.dice import POSSIBILITY, SIDES, Dice, PerCent, TollDice
from evosim.games.civilisations.world import LONGEST_SIDE, STANDARD_MAP, MapRow, WorldMap, map_of
from evosim.games.settings import Bots, CardFile, GameSettings, Player, SearchSettings, Switch, usual_search

Percent = Annotated[int, PerCent(0, 100)]
Years = Annotated[int, Whole(1, 1000)]
Count = Annotated[int, Whole(0, 1000)]


class Developments(Settings):
    file: CardFile = setting(
        None, "Your own catalogue of developments and decrees, as CSV or YAML. None is the standard one."
    )
    without: tuple[Named, ...] = setting((), "Entries to leave out, along with all that require them.")

    def conflicts(self) -> Iterator[Conflict]:
        names = [item.entry.name for item in read_catalogue(self.file, ()).all]
        for name in self.without:
            if fold(name) not in map(fold, names):
                yield Conflict(("without", "file"), unknown_entry(name, names))


class Rolls(Settings):
    possibility: Annotated[int, Whole(1, 200)] = setting(POSSIBILITY, "A roll succeeds if it totals less.")
    ones_count_zero: Switch = setting(True, "Whether ones count 0, and are lost in combat.")
    retry_dice: Dice = setting(1, "Dice off an attempt for each time that it has failed.")
    helper_dice: Dice = setting(1, "Dice off a development for each past success that helps it.")
    fewest_dice: Dice = setting(1, "The fewest dice for any attempt.")
    percentage_die: tuple[Percent, ...] = setting(
        (0, 0, 10, 10, 20, 20), "The per cent lost for each face of the percentage die, from 1 to 6."
    )

    @property
    def mean_loss(self) -> float:
        """What the percentage die shows on average, as a fraction."""
        return sum(self.percentage_die) / SIDES / 100

    def conflicts(self) -> Iterator[Conflict]:
        if len(self.percentage_die) != SIDES:
            yield Conflict(("percentage_die",), f"needs {SIDES} faces, not {len(self.percentage_die)}")


class Population(Settings):
    start: Annotated[int, Whole(2, 1_000_000)] = setting(50, "People in each Eden, half of them female.")
    births_per_female: Annotated[float, Number(0, 10)] = setting(1.0, "New people in each generation.")
    influence_dice: Dice = setting(4, "Dice to influence the sex of a generation's births.")
    influence_percent: Annotated[int, PerCent(50, 100)] = setting(
        75, "Per cent of the births that are of the chosen sex, if that roll succeeds."
    )
    limit: Annotated[int, Whole(2, 10**11)] = setting(10**9, "Births stop when a people is this large.")

    def conflicts(self) -> Iterator[Conflict]:
        if self.start > self.limit:
            yield Conflict(("start", "limit"), f"is above the limit, which is {self.limit:,}")


class Extra(Settings):
    column: Switch = setting(True, "Whether each god rolls for an extra column.")
    trading: Switch = setting(True, "Whether the gods may swap their extra columns.")


class Hardship(Settings):
    food: Percent = setting(30, "Per cent who die in each generation out of Eden without food.")
    clothing: Percent = setting(15, "Per cent who die in each generation out of Eden without clothing.")
    shelter: Percent = setting(15, "Per cent who die in each generation out of Eden without shelter.")


class Eden(Settings):
    outgrown_at: Count = setting(25, "Developments at which a people's Eden dies by itself.")
    grace: Count = setting(3, "Generations that an outvoted god may keep an Eden.")
    disaster_dice: Dice = setting(4, "Dice against natural disasters, once Eden is gone.")
    hardship: Hardship = setting(Hardship(), "What it costs to leave Eden unprepared.")


class Contact(Settings):
    dice: Dice = setting(2, "Dice to reach another people, before distance and travel.")
    dice_per_square: Dice = setting(1, "More dice for each step of the way.")
    alike_dice: Dice = setting(4, "Dice to learn to talk with a people whose form of language is the same.")
    unlike_dice: Dice = setting(6, "Dice to learn to talk with a people whose form of language differs.")
    fading: Count = setting(1, "How much of their other differences fades in each generation of contact.")
    differences_are_dice: Switch = setting(
        False, "Whether each difference adds a die to that roll, in place of 1 to its total."
    )


class Conversion(Settings):
    dice: Dice = setting(5, "Dice to convert, before zeal and devotion.")
    percentage_dice: Dice = setting(2, "Percentage dice for converts, as a share of the preaching people.")
    forbidding_dice: Dice = setting(2, "More dice if the other god forbids the missionaries.")
    forbidding_toll: TollDice = setting(
        1.0, "Toll dice of persecution that the other god takes for doing so."
    )
    collapse_percent: Percent = setting(
        15, "The rest follow the converts once they are at most this per cent of the converting people."
    )


class Warfare(Settings):
    dice: Dice = setting(3, "Dice to send a people to war.")
    lengths: tuple[Years, ...] = setting((5, 20, 40, 80), "The years of war that a god may ask for.")
    matching: Annotated[str, Choice(("rulebook", "highest"), "matching")] = setting(
        "rulebook",
        "How dice are paired. The rule book's way favours the defender; highest against highest is even.",
    )
    round_years: Years = setting(10, "Years of war for each round of combat.")
    army_percent: Annotated[int, PerCent(1, 100)] = setting(100, "Per cent of the males who fight.")
    foreign_terrain: Dice = setting(1, "Disadvantages for attacking into a terrain unlike one's own.")
    unfamiliar_land: Dice = setting(1, "Disadvantages for attacking a land for the first time.")
    lowest_rating: Dice = setting(1, "The lowest combat rating.")
    decisive_percent: Annotated[int, PerCent(0, 99)] = setting(
        15, "An army is beaten when it is at most this per cent of the other."
    )
    conquest_percent: Percent = setting(100, "Per cent of a beaten people who go over to the victor.")

    def conflicts(self) -> Iterator[Conflict]:
        if not self.lengths or len(set(self.lengths)) < len(self.lengths):
            yield Conflict(("lengths",), "needs at least one length, and each only once")


class CivilisationsSettings(GameSettings):
    players: tuple[Annotated[Player, Bots("warlord", "missionary")], ...] = setting(
        ("heuristic",) * 3, "One bot for each of 2 to 10 gods. They move one seat on with each replicate."
    )
    turn_cap: Annotated[int, Whole(1, 1_000_000)] = setting(
        100, "Generations after which a game is stopped, with no winner."
    )
    # Longer play-outs add more luck than foresight.
    search: SearchSettings = usual_search(playouts=96, candidates=3, horizon=1)
    developments: Developments = setting(Developments(), "What the gods can propose.")
    map: tuple[Annotated[str, MapRow()], ...] = setting(STANDARD_MAP, "The known world, from north to south.")
    generation_years: Years = setting(32, "The length of a generation, which limits its rounds of combat.")
    rolls: Rolls = setting(Rolls(), "Rolling against possibility.")
    population: Population = setting(Population(), "Births.")
    extra: Extra = setting(Extra(), "The extra column.")
    eden: Eden = setting(Eden(), "The end of Eden, and life outside it.")
    contact: Contact = setting(Contact(), "Meeting other peoples, and learning to talk with them.")
    conversion: Conversion = setting(Conversion(), "Winning over another god's people.")
    war: Warfare = setting(Warfare(), "Combat.")

    @property
    def catalogue(self) -> Catalogue:
        return read_catalogue(self.developments.file, self.developments.without)

    @property
    def world(self) -> WorldMap:
        return map_of(self.map)

    def conflicts(self) -> Iterator[Conflict]:
        yield from super().conflicts()
        widths = sorted({len(row) for row in self.map})
        if not 0 < len(self.map) <= LONGEST_SIDE:
            yield Conflict(("map",), f"needs 1 to {LONGEST_SIDE} rows, not {len(self.map)}")
        elif len(widths) > 1:
            yield Conflict(("map",), f"has rows of {widths[0]} and of {widths[-1]} squares; make them equal")
        elif (land := len(self.world.land)) < len(self.players):
            yield Conflict(("map", "players"), f"has land for {land} of the {len(self.players)} Edens")

    def cautions(self) -> Iterator[str]:
        granted, world = self.catalogue.grants, self.world
        if "sailing" not in granted and max(map(world.within_walk, world.land)) < len(self.players):
            yield "no development grants sailing, and no landmass holds every Eden, so some gods can't meet"
        for need in NEEDS:
            if need not in granted and getattr(self.eden.hardship, need):
                yield f"no development grants {need}, so every people will suffer for it outside Eden"
