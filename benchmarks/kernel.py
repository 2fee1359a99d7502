"""The kernel on one core: time per species-round, the first compilation, and vector instructions.

A species-round is one species seated for one round. Times are CPU times of whole `simulate` calls with the
tables that an experiment keeps. A ratio is the median of several, each from two timings made back to back.
"""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from typing import Any, NamedTuple

import evosim
from benchmarks.row import Row
from evosim.ecosystem.kernel.rounds import play_rounds
from evosim.models import get_model

DEFAULT_RUNS = 10
REPEATS = 5
#: The rules that the yardstick, the Mesa model and the first release have, and so those that are timed.
FREE = {"energy": "free"}
#: Enough for a mean of over a million living species in the first replicate.
MILLION = {"scale": 300, "rounds": 100}

#: Small moves, so that the community stays as it is. The last two make the kernel redo its look-ups.
RAMPS = {
    "the climate's mean and the hole": {"climate.mean": 0.01, "watering_hole.size": 10100},
    "a chance of a catch": {"predation.size_pass": 0.201},
    "a trait's protection": {"exposure.cold.heavy_fur": 4.01},
}

#: Eight that use every field between them.
OWN_TRAITS = {
    "venom": {"diet": "carnivore", "attack": 2, "upkeep": 0.3},
    "camouflage": {"catch": 0.3, "countered_by": "keen_nose"},
    "keen_nose": {"diet": "carnivore", "weight": 0.5},
    "spines": {"defence": 1, "upkeep": 0.1, "weight": 2},
    "wide_jaws": {"diet": "herbivore", "bite": 2, "upkeep": 0.2},
    "blubber": {"cold": 3, "heat": -1},
    "large_ears": {"heat": 2, "catch": 0.8},
    "wings": {"defence": -1, "catch": 0.5},
}

#: The steps whose loops treat every species alike. The others shuffle, scatter, queue or branch.
VECTOR_STEPS = (
    *("add_newcomers", "settle", "shuffle", "take_seats"),
    *("size_up", "hunger_for_upkeep", "read_neighbours", "share_out", "set_bites", "find_the_bold"),
    *("graze_up_to", "feed", "expose", "pay_upkeep", "grow_or_starve", "pay_to_grow_or_starve"),
    *("grow_older", "count_traits", "energy_in"),
)


class Work(NamedTuple):
    seconds: float
    species_rounds: int
    mean_species: float

    @property
    def ns(self) -> float:
        return 1e9 * self.seconds / self.species_rounds


@cache
def warm_up() -> None:
    len(evosim.simulate("classic").rounds)


def time_runs(settings: Mapping[str, Any], runs: int = 1) -> Work:
    warm_up()
    seconds, seated, living = 0.0, 0, []
    for replicate in range(runs):
        start = time.process_time()
        run = evosim.simulate({**FREE, **settings, "record.species": False}, replicate=replicate)
        seconds += time.process_time() - start
        seated += int(run.rounds[["species", "extinctions"]][1:].sum(axis=None))
        living.append(run.summary["mean_species"])
    return Work(seconds, seated, statistics.mean(living))


def default_ns() -> float:
    return time_runs({}, DEFAULT_RUNS).ns


def ratio_row(what: str, top: Callable[[], float], bottom: Callable[[], float], most: float, aim: str) -> Row:
    pairs = sorted(((top(), bottom()) for _ in range(REPEATS)), key=lambda pair: pair[0] / pair[1])
    above, below = pairs[REPEATS // 2]
    result = f"{above / below:.2f} ({above:.1f} ns over {below:.1f} ns)"
    return Row(what, result, f"at most {most:g}{aim}", above / below <= most)


def against_yardstick(program: str) -> Row:
    def yardstick_ns() -> float:
        output = subprocess.run([program], check=True, capture_output=True, text=True).stdout
        if not (found := re.search(r"([\d.]+) ns per species-round", output)):
            raise SystemExit(f"{program} printed no 'ns per species-round', but: {output}")
        return float(found[1])

    what = "Time per species-round at the defaults, over the yardstick's"
    return ratio_row(what, default_ns, yardstick_ns, 0.32, ", aim 0.22")


def compile_and_inspect() -> None:
    """Run in a process with an empty cache, since cached code can't be inspected."""
    model, start = get_model("ecosystem"), time.perf_counter()
    model.prepare(lambda _: None)
    seconds, code = time.perf_counter() - start, play_rounds.inspect_llvm(play_rounds.signatures[0])
    bodies = dict(re.findall(r"^define [^@]*@(\w+)(.*?)^}", code, re.M | re.S))
    vectorised = {
        name: any(
            f"{len(name)}{name}B" in symbol and "vector.body" in body for symbol, body in bodies.items()
        )
        for name in VECTOR_STEPS
    }
    print(json.dumps([seconds, vectorised]))


def compilation() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as empty:
        command = [sys.executable, "-c", "import benchmarks.kernel as k; k.compile_and_inspect()"]
        output = subprocess.check_output(command, env=os.environ | {"NUMBA_CACHE_DIR": empty})
    seconds, vectorised = json.loads(output)
    yield Row("First compilation", f"{seconds:.1f} s", "at most 25 s, aim 10 s", seconds <= 25)
    scalar = [name for name, found in vectorised.items() if not found]
    result = f"{len(vectorised) - len(scalar)} of {len(vectorised)}" + "".join(
        f", not {name}" for name in scalar
    )
    yield Row("Per-species steps with vector loops in their compiled code", result, "all", not scalar)


def stepping() -> Iterator[Row]:
    def seconds(work: Callable[[], Any], times: int = 1) -> float:
        start = time.process_time()
        for _ in range(times):
            work()
        return (time.process_time() - start) / times

    def round_by_round() -> None:
        world = evosim.start(FREE)
        for _ in range(1000):
            world.advance(1)
        world.finish()

    def median(top: Callable[[], float], bottom: Callable[[], float]) -> float:
        return statistics.median(top() / bottom() for _ in range(REPEATS))

    warm_up()
    ratio = median(lambda: seconds(round_by_round, 3), lambda: seconds(partial(evosim.simulate, FREE), 3))
    yield Row(
        "A default run one round at a time, over the unbroken run", f"{ratio:.2f}", "at most 2", ratio <= 2
    )
    mature = evosim.start(FREE).advance(500)
    rounds = median(
        lambda: seconds(mature.branch, 50), lambda: seconds(partial(mature.branch().advance, 500)) / 500
    )
    yield Row("A branch at round 500 of a default run, in rounds", f"{rounds:.1f}", "under 10", rounds < 10)


def measure() -> Iterator[Row]:
    works = sorted(time_runs({}, DEFAULT_RUNS) for _ in range(REPEATS))
    typical = works[REPEATS // 2]
    yield Row("Time per species-round at the defaults", f"{typical.ns:.1f} ns")
    a_run = f"A default run: 1,000 rounds of {typical.mean_species:,.0f} living species"
    yield Row(a_run, f"{typical.seconds / DEFAULT_RUNS:.3f} s")

    def larger(what: str, settings: Mapping[str, Any], runs: int, most: float, aim: str = "") -> Row:
        return ratio_row(
            f"Time per species-round {what}, over that at the defaults",
            lambda: time_runs(settings, runs).ns,
            default_ns,
            most,
            aim,
        )

    yield larger("at ten times the species", {"scale": 10}, 2, 1.3)
    yield larger(f"at {time_runs(MILLION).mean_species:,.0f} living species", MILLION, 1, 1.8, ", aim 1.3")
    descent = [time_runs({"descent.share": 0.5, "scale": scale}).ns for scale in (1, 10)]
    yield Row(
        "Time per species-round under descent, at scales 1 and 10", "{:.1f} and {:.1f} ns".format(*descent)
    )
    yield larger("under conserved energy", {"energy": "conserved"}, DEFAULT_RUNS, 1.5, ", aim 1.1")
    yield larger("with eight own traits", {"traits": OWN_TRAITS}, DEFAULT_RUNS, 1.5, ", aim 1.15")
    for what, values in RAMPS.items():
        ramped = {"changes": [{"round": 1, "set": values, "over": 1000}]}
        yield larger(f"with a whole-run ramp of {what}", ramped, DEFAULT_RUNS, 1.5)
    yield from stepping()
    yield from compilation()
