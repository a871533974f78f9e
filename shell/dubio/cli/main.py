"""The `dubio` command. A subcommand's module is imported only when it is called, so nothing waits for the others."""

import atexit
import errno
import gc
import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

import click

from dubio.cli.progress import progress_shown
from dubio.model.errors import Diagnostic, InputError, Location, suggest
from dubio.support.wording import printable

# This must be set before NumPy loads. Our matrices are small, and on a busy machine BLAS's threads wait on one
# another for seconds.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# Each command's summary, under its heading in `dubio --help`. The command `x` is `command` in `dubio.cli.x`.
COMMANDS = {
    "Diagnose": {
        "consult": "Hold a consultation in the terminal (the default command).",
        "run": "Give answers, and print each reasoner's beliefs and the next questions.",
        "query": "Ask the probability model about conditions and independence.",
        "close": "Record what the fault of a saved consultation really was.",
    },
    "Teach": {
        "pitfalls": "Take the guided tour of where certainty factors go wrong.",
        "disagree": "Search for the answers on which the reasoners differ most.",
    },
    "Build": {
        "new": "Write a commented starter rule file.",
        "check": "Report errors and likely slips in rule files.",
        "test": "Run the cases in rule files.",
        "diff": "Say which diagnoses an edit changes.",
        "sensitivity": "List the numbers on which a verdict hangs.",
        "graph": "Draw the rule graph.",
        "convert": "Convert networks and spreadsheets to rule files, and back.",
        "publish": "Write a rule base as one web page that works offline.",
        "schema": "Print the JSON Schema of rule files, for editors.",
    },
    "Measure": {
        "learn": "Write a rule base from labelled cases.",
        "evaluate": "Replay consultations and score each reasoner.",
    },
}
# The number of new objects between garbage collections. A rule base is many objects and next to no garbage, so at
# Python's usual 700 the collector would walk it again and again for nothing.
COLLECT_AFTER = 100_000
_INTERRUPTED = 130  # the exit status that shells give a Ctrl-C
_NAMES = [name for group in COMMANDS.values() for name in group]


class CommandGroup(click.Group):
    """Imports each subcommand on use, takes `consult` for the default one, and turns errors into exit codes."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Runs as a process of its own, which after Ctrl-C ends without the seconds that freeing a large base takes."""
        interruptions: list[SystemExit] = []  # their tracebacks keep the base from being freed
        atexit.register(_leave_if_any, interruptions)  # before any library's clean-up is, so that it runs after those
        try:
            return super().__call__(*args, **kwargs)
        except SystemExit as ending:
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # from here on, Python would answer Ctrl-C with a traceback
            if ending.code == _INTERRUPTED:
                interruptions.append(ending)
            raise

    def list_commands(self, ctx: click.Context) -> list[str]:
        return _NAMES

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"dubio.cli.{cmd_name}").command if cmd_name in _NAMES else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["wants_json"] = "--json" in args
        first = args[0] if args else ""
        if first in (*_NAMES, "-h", "--help", "--version"):
            return super().parse_args(ctx, args)
        hint = suggest(first, _NAMES) if first.isalpha() else ""
        if hint and not _is_rule_base(first):
            message = f"there is no command or rule base '{first}'{hint}"
            _tell_in_json(ctx, InputError(Diagnostic(message, code="usage")))
            raise click.UsageError(message, ctx)
        return super().parse_args(ctx, ["consult", *args])

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        return args[0], self.get_command(ctx, args[0]), args[1:]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(11), summary) for name, summary in commands.items()])

    def invoke(self, ctx: click.Context) -> object:
        gc.set_threshold(COLLECT_AFTER)
        # On Windows a pipe has a code page, which holds neither the tables' rules nor most users' names.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        for name in ("stdin", "stdout", "stderr"):
            if getattr(sys, name) is None:  # the caller has closed it
                setattr(sys, name, io.StringIO())
        try:
            with progress_shown(plain="--plain" in ctx.args), _interruptions_unmasked():
                return super().invoke(ctx)
        except InputError as error:
            _fail(ctx, error)
        except click.ClickException as error:
            _tell_in_json(ctx, InputError(Diagnostic(error.format_message(), code="usage")))
            raise
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:  # a full disk, or a folder that may not be looked into
            if sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename:
                raise BrokenPipeError(errno.EPIPE, error.strerror) from None  # how Windows reports a closed pipe
            place = Location(str(error.filename or "dubio"))
            _fail(ctx, InputError(Diagnostic(str(error.strerror or error), place, "file")))
        except MemoryError:
            _fail(ctx, InputError(Diagnostic("There is not enough memory for this base.", code="limit")))
        except KeyboardInterrupt:
            click.echo(err=True)
            sys.exit(_INTERRUPTED)


@contextmanager
def _interruptions_unmasked() -> Iterator[None]:
    """Takes an error for Ctrl-C if it arose in unwinding from one, as in a pool of processes that has half started."""
    try:
        yield
    except Exception as error:
        earlier = error.__context__
        while earlier is not None:
            if isinstance(earlier, KeyboardInterrupt):
                raise KeyboardInterrupt from error
            earlier = earlier.__context__
        raise


def _leave_if_any(interruptions: list[SystemExit]) -> None:
    if interruptions:
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(_INTERRUPTED)


def _fail(ctx: click.Context, error: InputError) -> NoReturn:
    click.echo(printable(str(error)), err=True)
    _tell_in_json(ctx, error)
    sys.exit(2)


def _tell_in_json(ctx: click.Context, error: InputError) -> None:
    """Gives a program that has asked for JSON the error in that form too."""
    if ctx.meta["wants_json"]:
        from dubio.cli.output import show_json_error

        with suppress(OSError):  # standard output may be the very file that is full
            show_json_error(error)


def _is_rule_base(name: str) -> bool:
    from dubio.formats.loading import bundled_names

    return name.lower() in bundled_names() or Path(name).exists()


@click.group("dubio", cls=CommandGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="dubio")
def main() -> None:
    """One rule base under certainty factors, default logic and probability, side by side.

    \b
    dubio            choose a rule base, or resume a consultation
    dubio car        diagnose a car that will not start
    dubio FILE       open a rule file, a network or a saved consultation
    """
