import importlib
import sys

from evosim.api import progress


def test_a_log_gets_a_plain_line_now_and_then_with_the_time_left(monkeypatch, capsys):
    # A script may load Jupyter's libraries without running in a notebook.
    importlib.import_module("ipykernel.zmqshell")
    now = [0.0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: now[0])
    log = progress.choose_progress(quiet=False)
    log.start(done=1000, total=2000)
    for now[0], done in ((14, 20), (15, 25.5), (16, 30), (60, 500)):
        log.update(done)
    log.finish()
    assert capsys.readouterr().err.splitlines() == [
        "1,025 of 2,000 runs done, about 10 minutes left",
        "1,500 of 2,000 runs done, about 60 seconds left",
    ]


def test_a_terminal_gets_a_bar_and_quiet_gets_nothing(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)

    def shown(quiet):
        bar = progress.choose_progress(quiet)
        bar.start(done=3, total=10)
        bar.update(7)
        bar.finish()
        return capsys.readouterr().err

    assert "3/10 runs" in shown(quiet=False)
    assert shown(quiet=True) == ""


def test_a_notebook_keeps_a_full_bar_and_gets_nothing_in_red(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_in_notebook", lambda: True)
    bar = progress.choose_progress(quiet=False)
    bar.say("3 runs of 10 already stored.")
    bar.start(done=3, total=10)
    bar.update(7)
    bar.finish()
    out, err = capsys.readouterr()
    assert "█| 10/10 runs" in out.split("\r")[-1]
    assert err == ""
