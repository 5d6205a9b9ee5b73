"""`neuromast boards`."""

import json
from dataclasses import asdict

from neuromast.cli.display import print_table
from neuromast_export.boards import Board, board_names, read_board


def run(as_json: bool = False) -> None:
    boards = list(map(read_board, board_names()))
    if as_json:
        print(json.dumps(list(map(asdict, boards))))
    else:
        print_table(["name", "board", "gets"], [[b.name, b.description, _forms(b)] for b in boards])


def _forms(board: Board) -> str:
    forms = {
        "Python runtime, library, ONNX, TFLite": board.is_64_bit,
        "C": board.target and not board.is_64_bit,
        "shared library": board.has_linux and not board.is_64_bit,
        "firmware": board.firmware,
        "MicroPython": board.micropython,
    }
    return ", ".join(form for form, is_there in forms.items() if is_there)
