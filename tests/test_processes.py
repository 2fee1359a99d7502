"""Work is shared with other processes in a safe way, and gives what one process would."""

import sys
import textwrap
from pathlib import Path

import pytest

import evosim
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
    """What it prints. It is a file, with no guard for `__main__`."""
    Path("script.py").write_text(textwrap.dedent(code))
    with started("script.py") as script:
        output, errors = script.communicate(timeout=PATIENCE)
    assert script.returncode == 0, errors
    return output.split()


@pytest.mark.parametrize("first", ["", "import pyarrow as pa; pa.table({'a': [1], 'b': [2]}).to_pandas()"])
def test_only_a_process_without_any_other_thread_is_forked(first):
    code = f"""
        {first}
        import sys, threading
        from evosim.processes import start_processes
        sys.marked = True
        print(threading.active_count(), start_processes(1).submit(lambda: hasattr(sys, "marked")).result())
    """
    assert in_a_script(code) == ["1", str(not first)]


def test_ctrl_c_leaves_a_process_alone_while_it_is_still_starting():
    code = """
        import multiprocessing, os, signal, threading
        from evosim.processes import start_processes
        threading.Thread(target=threading.Event().wait, daemon=True).start()
        executor = start_processes(2)
        answer, workers = executor.submit(str, "alive"), multiprocessing.active_children()
        for worker in workers:
            os.kill(worker.pid, signal.SIGINT)
        print(len(workers), answer.result())
    """
    assert in_a_script(code) == ["2", "alive"]


def test_shared_calls_give_results_warnings_and_errors_whatever_becomes_of_the_other_process():
    code = """
        import os, pathlib, signal, threading, time, warnings
        from evosim.processes import sharing_calls
        parent, lock = os.getpid(), threading.Lock()

        def in_both(name, elsewhere):
            def call():
                if os.getpid() != parent:
                    pathlib.Path(name).touch()
                    return elsewhere()
                while not os.path.exists(name):
                    time.sleep(0.01)
                return "here"
            return [call, call]

        with sharing_calls(2, int) as call_each, warnings.catch_warnings(record=True) as caught:
            print(*set(call_each(in_both("a", lambda: warnings.warn("mind") or "there"))) - {"here"})
            print(*{str(warning.message) for warning in caught})
            print(*call_each([lambda: lock.locked()] * 2))
            print(*call_each(in_both("b", lambda: os.kill(os.getpid(), signal.SIGKILL))))
            try:
                call_each([int, lambda: 1 / 0])
            except ZeroDivisionError:
                print("raised")
    """
    assert in_a_script(code) == ["there", "mind", "False", "False", "here", "here", "raised"]


@pytest.mark.parametrize("pool", ["multiprocessing.Pool(1).apply", "loky.ProcessPoolExecutor(1).submit"])
def test_games_are_played_inside_a_users_worker(pool):
    code = f"""
        import multiprocessing, loky

        def play():
            import evosim
            games = {{"model": "microbes", "replicates": 3}}
            return [len(evosim.run_experiment(games, None, False, n, quiet=True).summary) for n in (1, 2)]

        if __name__ == "__main__":
            played = {pool}(play)
            print(*(played if isinstance(played, list) else played.result()))
    """
    assert in_a_script(code) == ["3", "3"]


def test_many_short_runs_are_shared_with_a_fork_of_the_command_and_equal_those_of_one_worker():
    Path("short.yaml").write_text(str(SHORT_RUNS))
    spy = SPY.format(module="evosim.ecosystem.model", holder="Ecosystem", name="simulate")
    # The spy imports the libraries before the command can ask them to start no threads.
    before = f"import evosim.cli; evosim.cli.start_no_threads()\n{spy}"
    options = ["--replicates=600", "--workers=2", "--no-report", "--out=out"]
    with evosim_process("run", "short.yaml", *options, before=before) as job:
        assert job.wait(PATIENCE) == 0, job.communicate()
    assert len(processes_seen()) == 2
    alone = evosim.run_experiment(SHORT_RUNS, out=False, replicates=600, workers=1, quiet=True)
    assert_same_results(evosim.load_results("out"), alone)


def test_a_report_is_the_same_from_one_worker_and_from_two():
    config = SHORT_RUNS | {"record.tables": ["kills"], "scenarios": {"a": {}, "b": {"climate.mean": 0.3}}}
    Path("two.yaml").write_text(str(config))
    no_processes = "import evosim.processes; evosim.processes.start_processes = None"
    # All the figures go to the other process, if they can be sent to it.
    only_elsewhere = """
import evosim.processes as processes
def call_each(calls, executor, *_):
    return [executor.submit(call).result() for call in calls]
processes._call_each = call_each
"""
    figures = []
    for before, *command in (
        (no_processes, "run", "two.yaml", "--replicates=3", "--out=out", "--workers=1"),
        (only_elsewhere, "report", "out", "--workers=2"),
    ):
        with evosim_process(*command, before=before) as job:
            assert job.wait(PATIENCE) == 0, job.communicate()
        figures.append({path: path.read_bytes() for path in Path("out/figures").iterdir()})
    assert len(figures[0]) >= 9
    assert figures[0] == figures[1]
