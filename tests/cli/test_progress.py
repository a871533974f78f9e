import io
import sys
import time

import click
import pytest

from dubio.cli import progress as display
from dubio.cli.progress import progress_hidden, progress_shown
from dubio.support.progress import counted, describe_progress, progress


class Terminal(io.StringIO):
    def isatty(self):
        return True

    def lines(self):
        """What a user would see, with each carriage return obeyed."""
        shown = []
        for line in self.getvalue().split("\n"):
            cells = ""
            for part in line.split("\r"):
                cells = part + cells[len(part) :]
            shown.append(cells.rstrip())
        return shown


@pytest.fixture
def hasty(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    for name, seconds in (("TERMINAL_DELAY", 0.01), ("LOG_DELAY", 0.01), ("_TICK", 0.002)):
        monkeypatch.setattr(display, name, seconds)


def run_on(output, errors, work, plain=False):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "stdout", output)
        patch.setattr(sys, "stderr", errors)
        with click.Context(click.Command("slow")), progress_shown(plain):
            work()


def wait_for(text, stream):
    deadline = time.monotonic() + 20
    while text not in stream.getvalue():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def test_a_quick_command_shows_nothing():
    terminal = Terminal()
    run_on(terminal, terminal, lambda: click.echo("done"))
    assert terminal.getvalue() == "done\n"


def test_a_terminal_is_told_and_is_left_with_the_output_alone(hasty):
    terminal = Terminal()

    def work():
        wait_for("Working (", terminal)  # though nothing has named itself
        for number in counted("Comparing", range(2)):
            wait_for(f"Comparing: {number} of 2 (", terminal)
            click.echo(number)
        with progress("Ending"):
            wait_for("Ending", terminal)

    run_on(terminal, terminal, work)
    assert terminal.lines() == ["0", "1", ""]


@pytest.mark.parametrize(("errors", "plain"), [(io.StringIO(), False), (Terminal(), True)])
def test_a_log_and_a_screen_reader_get_whole_lines(hasty, errors, plain):
    output = io.StringIO()

    def work():
        with progress("Loading a\x1b[2J\n.yaml"):
            wait_for("dubio: Loading a\\x1b[2J .yaml (", errors)

    run_on(output, errors, work, plain)
    assert not output.getvalue() and errors.getvalue().endswith(" s)\n") and "\r" not in errors.getvalue()


def test_waiting_for_the_user_is_no_work(hasty):
    terminal = Terminal()

    def work():
        with progress_hidden(), progress("Asking"):
            time.sleep(0.05)

    run_on(terminal, terminal, work)
    assert "Asking" not in terminal.getvalue()


def test_work_that_fails_or_is_cut_short_is_no_longer_under_way():
    with pytest.raises(KeyboardInterrupt), progress("Failing"):
        raise KeyboardInterrupt
    for _ in counted("Breaking", "ab"):
        break
    assert "Failing" not in describe_progress() and "Breaking" not in describe_progress()
