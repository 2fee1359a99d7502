"""Work is shared with copies of the process only where that is safe, and gives what one process would."""

import sys
import textwrap
import threading
from pathlib import Path

import pytest

import evosim
from evosim.ecosystem.model import Ecosystem
from evosim.processes import call_each, can_fork
from tests.experiment.jobs import PATIENCE, assert_same_results, evosim_process, started

pytestmark = [
    pytest.mark.usefixtures("workspace"),
    pytest.mark.skipif(sys.platform != "linux", reason="processes are copied only on Linux"),
]

SHORT_RUNS = {"rounds": 5, "scale": 0.01, "climate.amplitude": 0, "record.tables": ["rounds"]}
#: Writes down each process that calls the function.
SPY = """
import os, {module} as module
holder = eval({holder!r}, vars(module) | {{"module": module}})
def spy(*arguments, real=getattr(holder, {name!r})):
    open(f"process-{{os.getpid()}}", "w").close()
    return real(*arguments)
setattr(holder, {name!r}, spy)
"""


def processes_seen():
    return {int(path.name.partition("-")[2]) for path in Path().glob("process-*")}


def in_a_script(code):
    """The tests' own process has threads."""
    with started("-c", "from evosim.processes import call_each\n" + textwrap.dedent(code)) as script:
        output, errors = script.communicate(timeout=PATIENCE)
    assert script.returncode == 0, errors
    return output.split()


def test_copies_call_what_cannot_be_pickled_and_hand_back_results_warnings_and_errors():
    code = """
        import os, signal, threading, warnings
        lock, parent = threading.Lock(), os.getpid()
        print(*call_each([lambda k=k: k * (lock.locked() + (os.getpid() != parent)) for k in range(5)], 2))
        with warnings.catch_warnings(record=True) as caught:
            call_each([int, lambda: warnings.warn("mind")], 2)
        print(*(warning.message for warning in caught if warning.category is UserWarning))
        for failing in (lambda: 1 / 0, lambda: os.kill(os.getpid(), signal.SIGKILL)):
            try:
                call_each([int, failing], 2)
            except Exception as error:
                print(type(error).__name__)
    """
    assert in_a_script(code) == [*"01234", "mind", "ZeroDivisionError", "ChildProcessError"]


def test_a_process_with_another_thread_is_not_copied():
    done = threading.Event()
    threading.Thread(target=done.wait).start()
    try:
        assert not can_fork()
        assert call_each([threading.get_ident] * 3, 2) == [threading.get_ident()] * 3
    finally:
        done.set()


def test_many_short_runs_go_to_copies_and_equal_those_made_one_by_one(monkeypatch):
    Path("short.yaml").write_text(str(SHORT_RUNS))
    spy = SPY.format(module="evosim.ecosystem.model", holder="Ecosystem", name="simulate_together")
    options = ["--replicates=600", "--workers=2", "--no-report", "--out=out"]
    with evosim_process("run", "short.yaml", *options, before=spy) as job:
        assert job.wait(PATIENCE) == 0, job.communicate()
    assert len(processes_seen() - {job.pid}) == 2
    monkeypatch.setattr("evosim.experiment.job._SHORT_RUN_SECONDS", 0)
    one_by_one = evosim.run_experiment(SHORT_RUNS, out=False, replicates=600, workers=1, quiet=True)
    assert_same_results(evosim.load_results("out"), one_by_one)


def test_a_run_that_fails_among_others_fails_alone(monkeypatch):
    together, groups = Ecosystem.simulate_together, []

    def unreliable(model, runs):
        if any(request.replicate == 300 for _, request in runs):
            groups.append(len(runs))
            raise MemoryError("no room")
        return together(model, runs)

    monkeypatch.setattr(Ecosystem, "simulate_together", unreliable)
    with pytest.warns(evosim.EvosimWarning):
        results = evosim.run_experiment(SHORT_RUNS, out=False, replicates=600, workers=1, quiet=True)
    assert groups[0] > groups[-1] == 1
    assert results.failures["run"].tolist() == [300]
    assert results.summary["run"].tolist() == [run for run in range(600) if run != 300]


def test_a_report_drawn_by_copies_is_the_one_drawn_alone():
    config = SHORT_RUNS | {"record.tables": ["kills"], "scenarios": {"a": {}, "b": {"climate.mean": 0.3}}}
    results = evosim.run_experiment(config, out="out", replicates=3, quiet=True)
    spy = SPY.format(module="evosim.report.build", holder="module", name="render")
    with evosim_process("report", "out", before=f"{spy}\nmodule.usable_cpus = lambda: 2") as job:
        assert job.wait(PATIENCE) == 0, job.communicate()
    assert processes_seen() and job.pid not in processes_seen()
    shared_out = {path: path.read_bytes() for path in Path("out/figures").iterdir()}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("evosim.report.build.usable_cpus", lambda: 1)
        results.report()
    assert len(shared_out) >= 9
    assert shared_out == {path: path.read_bytes() for path in Path("out/figures").iterdir()}
