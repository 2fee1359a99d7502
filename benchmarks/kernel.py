"""The kernel on one core: time per species-round, the first compilation, and vector instructions.

A species-round is one species seated for one round. Times are CPU times of whole `simulate` calls with the
tables that an experiment keeps.
"""

import json
import platform
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from functools import cache, partial
from typing import Any, NamedTuple

import evosim
from benchmarks.row import Row, ratio_row
from benchmarks.usage import timed, usage_of
from evosim.ecosystem.kernel.rounds import play_rounds
from evosim.models import get_model

DEFAULT_RUNS = 10
#: The rules that the yardstick, the Mesa model and the first release have.
FREE = {"energy": "free"}
#: numba's settings for the instructions that most laptops have.
AVX2_ONLY = {"NUMBA_CPU_NAME": "x86-64-v3", "NUMBA_CPU_FEATURES": ""}
#: Enough for a mean of over a million living species in the first replicate.
MILLION = FREE | {"scale": 300, "rounds": 100}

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
    *("graze_up_to", "feed", "expose", "pay_upkeep", "grow_for_free", "pay_to_grow"),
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
        run = evosim.simulate({**settings, "record.species": False}, replicate=replicate)
        seconds += time.process_time() - start
        seated += int(run.rounds[["species", "extinctions"]][1:].sum(axis=None))
        living.append(run.summary["mean_species"])
    return Work(seconds, seated, statistics.mean(living))


def species_ns(settings: Mapping[str, Any]) -> float:
    return time_runs(settings, DEFAULT_RUNS).ns


def against_yardstick(program: str) -> Iterator[Row]:
    def yardstick_ns() -> float:
        output = subprocess.run([program], check=True, capture_output=True, text=True).stdout
        if not (found := re.search(r"([\d.]+) ns per species-round", output)):
            raise SystemExit(f"{program} printed no 'ns per species-round', but: {output}")
        return float(found[1])

    def avx2_ns() -> float:
        code = "import benchmarks.kernel as k; print(k.species_ns(k.FREE))"
        return float(usage_of("-c", code, **AVX2_ONLY).output)

    what = "Time per species-round under free energy, over the yardstick's"
    yield ratio_row(what, partial(species_ns, FREE), yardstick_ns, most=0.32, aim=0.22)
    if platform.machine() == "x86_64":
        yield ratio_row("The same with AVX2 only", avx2_ns, yardstick_ns, most=0.42, aim=0.32)


def compile_and_inspect() -> None:
    """Run in a process with an empty cache, since cached code can't be inspected."""
    model, start = get_model("ecosystem"), time.process_time()
    model.prepare(lambda _: None)
    seconds, code = time.process_time() - start, play_rounds.inspect_llvm(play_rounds.signatures[0])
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
        used = usage_of("-c", "import benchmarks.kernel as k; k.compile_and_inspect()", NUMBA_CACHE_DIR=empty)
    seconds, vectorised = json.loads(used.output)
    yield Row(
        "CPU time of the first compilation", f"{seconds:.1f} s", "at most 25 s, aim 10 s", seconds <= 25
    )
    scalar = [name for name, found in vectorised.items() if not found]
    result = f"{len(vectorised) - len(scalar)} of {len(vectorised)}" + "".join(
        f", not {name}" for name in scalar
    )
    yield Row("Per-species steps with vector loops in their compiled code", result, "all", not scalar)


def stepping() -> Iterator[Row]:
    def round_by_round() -> None:
        world = evosim.start()
        for _ in range(1000):
            world.advance(1)
        world.finish()

    what = "A default run one round at a time, over the unbroken run"
    yield ratio_row(what, partial(timed, round_by_round), partial(timed, evosim.simulate), most=2, unit="s")
    mature = evosim.start().advance(500)
    yield ratio_row(
        "A branch at round 500 of a default run, over a round",
        lambda: 1e3 * statistics.mean(timed(mature.branch) for _ in range(50)),
        lambda: 1e3 * timed(partial(mature.branch().advance, 500)) / 500,
        most=10,
        unit="ms",
    )


def measure() -> Iterator[Row]:
    typical = sorted(time_runs({}, DEFAULT_RUNS) for _ in range(5))[2]
    what = f"A default run: 1,000 rounds of {typical.mean_species:,.0f} living species"
    yield Row(what, f"{typical.seconds / DEFAULT_RUNS:.3f} s, or {typical.ns:.1f} ns per species-round")

    def dearer(
        what: str, settings: Mapping[str, Any], usual: Mapping[str, Any], runs: int, **targets: Any
    ) -> Row:
        top, bottom = lambda: time_runs(settings, runs).ns, partial(species_ns, usual)
        return ratio_row(f"Time per species-round {what}", top, bottom, **targets)

    yield dearer("under conserved energy, over free", {}, FREE, DEFAULT_RUNS, most=1.15, aim=1)
    own = {"traits": OWN_TRAITS}
    yield dearer("with eight own traits, over none", own, {}, DEFAULT_RUNS, most=1.3, aim=1.1)
    yield dearer("with half the arrivals by descent, over none", {"descent.share": 0.5}, {}, DEFAULT_RUNS)
    for what, values in RAMPS.items():
        ramped = {"changes": [{"round": 1, "set": values, "over": 1000}]}
        yield dearer(f"with a whole-run ramp of {what}, over none", ramped, {}, DEFAULT_RUNS, most=1.5)
    yield dearer("at ten times the species, over the default", {"scale": 10}, {}, 2, most=1.3)
    yield dearer("at a million species, over scale 1, under free energy", MILLION, FREE, 1, most=1.8, aim=1.3)
    yield from stepping()
    yield from compilation()
