"""From settings, or from a run that has ended, to its summary and tables."""

from __future__ import annotations

from collections.abc import Callable, Collection

from evosim.ecosystem.measures import measured
from evosim.ecosystem.settings import EcosystemSettings
from evosim.ecosystem.simulation import Simulation
from evosim.ecosystem.summary import summarise
from evosim.ecosystem.tables import build_table
from evosim.model_base import Outcome, ignore_progress


def begin(
    settings: EcosystemSettings, seed: int, replicate: int, tables: Collection[str], threads: int
) -> Simulation:
    """A run that keeps these tables, and those that its measures can read from it."""
    return Simulation(settings, seed, replicate, tables_to_keep(settings, tables), threads)


def tables_to_keep(settings: EcosystemSettings, tables: Collection[str]) -> set[str]:
    return {*tables, *(_measured_tables(settings) if settings.record.every == 1 else ())}


def in_every_round(settings: EcosystemSettings) -> EcosystemSettings:
    if settings.record.every == 1:
        return settings
    return settings.model_copy(update={"record": settings.record.model_copy(update={"every": 1})})


def outcome_of(
    run: Simulation, tables: Collection[str], progress: Callable[[float], None] = ignore_progress
) -> Outcome:
    settings = run.settings
    summary, built = summarise(run.world, settings), {name: build_table(name, run) for name in tables}
    read, whole = _measured_tables(settings), run
    if read and settings.record.every > 1:
        # Measures read every round, so a thinned run is made again for them.
        whole = Simulation(in_every_round(settings), run.seed, run.replicate, read, run.threads)
        whole.play_to(settings.rounds, progress)
    sources = {
        name: built[name] if whole is run and name in built else build_table(name, whole) for name in read
    }
    for name, measure in settings.measures.items():
        (first, last), source = settings.span_of(measure), sources.get(measure.table)
        summary[name] = (
            None
            if source is None
            else measured(measure, source, first, min(last, settings.rounds), run.traits)
        )
    return Outcome(summary, built)


def _measured_tables(settings: EcosystemSettings) -> set[str]:
    tables = {measure.table for measure in settings.measures.values()}
    return tables if settings.energy == "conserved" else tables - {"energy"}
