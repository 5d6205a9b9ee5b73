"""Parse the command line. Only the command that runs is imported, so start-up is quick."""

import io
import os
import sys
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from neuromast.tasks import OPTIONS
from neuromast_edge.errors import NeuromastError

_BOARD = "a name from `neuromast boards`, or a .toml profile"
_DATA = "a folder of CLASS.ext or CLASS/*.ext (.npy, .npz or .csv)"


class _Parser(ArgumentParser):
    """Options that are not given are left out, so that each default is stated once, in Python."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings, argument_default=SUPPRESS)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}.\nSee `{self.prog} --help`.\n")


def _tasks(command: ArgumentParser) -> Iterator[tuple[ArgumentParser, ModuleType]]:
    tasks = command.add_subparsers(dest="task", required=True, metavar="TASK")
    for name, options in OPTIONS.items():
        yield tasks.add_parser(name, help=options.SUMMARY), options


def _add_output(parser: ArgumentParser, name: str, meaning: str, required: bool = True) -> None:
    parser.add_argument("-o", "--output", type=Path, required=required, metavar=name, help=meaning)


def _add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", dest="as_json", action="store_true", help="print JSON")


def _add_training(command: ArgumentParser) -> None:
    for parser, options in _tasks(command):
        add = parser.add_argument
        add("data", type=Path, metavar="DATA", help=_DATA)
        _add_output(parser, "MODEL", "the model file to write")
        add("--recipe", type=str.lower, help="auto (the default), or classic as published")
        add("--learner", type=str.lower, help="rprop (the default), bp or competitive")
        add("--background", metavar="CLASS", help="the class that is no target, such as water")
        add("--seed", type=int, metavar="N", help="the same seed gives the same model (default: 0)")
        add("--board", help=f"keep the model within this board: {_BOARD}")
        options.add_training_options(parser)


def _add_export_choice(parser: ArgumentParser, required: bool) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    choice = parser.add_mutually_exclusive_group(required=required).add_argument
    choice("--format", type=str.lower, help="onnx, tflite, c or micropython")
    choice("--board", help=_BOARD)
    parser.add_argument("--name", help="of the files and C functions (default: the model file's)")
    _add_json(parser)


def _add_verification(parser: ArgumentParser) -> None:
    _add_export_choice(parser, required=False)
    add = parser.add_argument
    add("data", nargs="?", default=None, type=Path, metavar="DATA", help="a recording or folder")
    add("--inputs", type=int, metavar="N", help="how many (default: 1,000 to 10,000, by DATA)")
    add("--exported", type=Path, metavar="DIR", help="run these files instead of fresh exports")
    add("--no-skip", action="store_true", help="exit 1 if an emulator is missing")


def build_parser() -> ArgumentParser:
    """Return the parser of every command."""
    parser = _Parser(prog="neuromast", description="Tiny integer models for underwater sensors.")
    add = parser.add_subparsers(dest="command", required=True, metavar="COMMAND").add_parser

    demo = add("demo", help="simulate lidar echoes, train on them and classify new ones")
    _add_output(demo, "DIR", "where the files go (default: demo)", required=False)

    for simulate, options in _tasks(add("simulate", help="write simulated recordings")):
        _add_output(simulate, "DIR", "the data folder to write")
        simulate.add_argument("--seed", type=int, metavar="N", help="(default: 0)")
        options.add_simulation_options(simulate)

    _add_training(add("train", help="train a model on labelled recordings"))

    evaluate = add("evaluate", help="score a model on labelled recordings")
    evaluate.add_argument("model", type=Path, metavar="MODEL")
    evaluate.add_argument("data", type=Path, metavar="DATA", help=_DATA)
    _add_json(evaluate)

    predict = add("predict", help="print a JSON line for each input")
    predict.add_argument("model", type=Path, metavar="MODEL")
    predict.add_argument("inputs", type=Path, nargs="+", metavar="INPUT", help="file or folder")
    predict.add_argument(
        "--engine", type=str.lower, help="native (the default), reference, onnx or tflite"
    )

    inspect = add("inspect", help="describe a model or a recording")
    inspect.add_argument("path", type=Path, metavar="PATH")
    _add_json(inspect)

    export = add("export", help="write a model in a format, or for a board")
    _add_export_choice(export, required=True)
    _add_output(export, "DIR", "the folder to write")

    _add_verification(add("verify", help="check that every target gives the same answers"))
    _add_json(add("boards", help="list the boards"))
    add("install-emulators", help="install what `verify` needs for every target (Debian)")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status: 2 for a user's mistake."""
    options = vars(build_parser().parse_args(arguments))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # class names may be in any script
    try:
        status = import_module(f"neuromast.cli.{options.pop('command').replace('-', '_')}").run(
            **options
        )
        sys.stdout.flush()
    except NeuromastError as error:
        print(error, file=sys.stderr)
        return 2
    except BrokenPipeError:  # as under `| head`; Python would complain again on its way out
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        place = error.filename or "output"
        print(
            f"{place}: {error.strerror}.\nCheck the path, its permissions and the disk.",
            file=sys.stderr,
        )
        return 2
    except KeyboardInterrupt:
        return 130
    return int(status or 0)
