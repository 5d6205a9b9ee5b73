"""Tables and progress bars. Names from users' files are shown as text, never as markup."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from neuromast_edge.model import Model

_WIDEST_TABLE = 12  # classes


def printable(name: str) -> str:
    """Return `name` with control characters spelled out, so that they cannot drive a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in name)


def print_facts(facts: Sequence[tuple[str, object]]) -> None:
    """Print names and values in two columns."""
    width = max(len(name) for name, _ in facts)
    for name, value in facts:
        print(f"{name:<{width}}  {printable(str(value))}")


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print a table, with the columns that hold numbers to the right."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for at, heading in enumerate(header):
        numeric = any(isinstance(row[at], int | float) for row in rows)
        table.add_column(Text(printable(heading)), justify="right" if numeric else "left")
    for row in rows:
        table.add_row(*(Text(_cell(cell)) for cell in row))
    Console(width=10_000).print(table)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.1%}"
    return f"{value:,}" if isinstance(value, int) else printable(str(value))


def print_confusion(classes: Sequence[str], confusion: Sequence[Sequence[int]]) -> None:
    """Print a row for each true class. With many classes, name only its commonest mistake."""
    is_wide, rows = len(classes) > _WIDEST_TABLE, []
    for true, row in enumerate(confusion):
        if sum(row):
            count, other = max((n, i) for i, n in enumerate(row) if i != true)
            cells: Sequence[object] = (
                [sum(row), classes[other] if count else ""] if is_wide else row
            )
            rows.append([classes[true], *cells, row[true] / sum(row)])
    headings = ["inputs", "most often taken for"] if is_wide else classes
    print_table(["true \\ best", *headings, "recall"], rows)


def print_training(model: Model, item: str) -> None:
    """Print a model's cross-validated scores."""
    training = model.training
    print(f"Integer model on {training.scored:,} valid held-out {item}s ({training.split}):")
    print_confusion(model.classes, training.confusion)
    print_facts([
        ("accuracy", f"{training.accuracy:.1%}"),
        ("balanced accuracy", f"{training.balanced_accuracy:.1%}"),
        ("before quantising", f"{training.float_balanced_accuracy:.1%}"),
        ("labels changed by quantising", training.changed_by_quantising),
        ("unknown", f"{training.unknown:.1%}"),
        ("invalid, and not scored", f"{training.invalid:.1%}"),
        ("settings", training.settings),
    ])  # fmt: skip


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    """Yield a callback that shows a bar for each stage, on standard error."""
    bars: dict[str, TaskID] = {}
    columns = "{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    progress = Progress(
        *columns, console=Console(stderr=True), refresh_per_second=4, redirect_stdout=False
    )

    def show(stage: str, done: int, total: int) -> None:
        if stage not in bars:
            progress.start()
            bars[stage] = progress.add_task(stage)
        progress.update(bars[stage], completed=done, total=total)

    try:
        yield show
    finally:
        if bars:
            progress.stop()
