import importlib.util
import json
import sys
import textwrap

import numpy as np
import pytest

from neuromast_edge.kernels.buffers import table, zeros
from neuromast_export.generic import run_rows
from neuromast_export.translate.c_source import c_source
from neuromast_export.translate.micropython import Module
from neuromast_export.translate.subset import SubsetError
from support.checking import OutsideC, checking
from support.needs import run_micropython

HEAD = """\
from dataclasses import dataclass
from neuromast_edge.kernels.buffers import Int8s, Int16, Int16s, Int32s, table
STEPS = table("h", [1, -2, 3])
LIMIT = -7
@dataclass(frozen=True)
class Tap:
    gain: int
    taps: Int8s
@dataclass(frozen=True)
class Bank:
    first: Tap
    rest: tuple[Tap, ...]
@dataclass
class Count:
    calls: int
@dataclass
class Memory:
    count: Count
    last: Int32s
def poke(x: Int16s) -> int:
    x[0] = 1
    return 1
"""


@pytest.fixture
def module(tmp_path, monkeypatch):
    def load(source):
        path = tmp_path / "kernel.py"
        path.write_text(HEAD + textwrap.dedent(source))
        spec = importlib.util.spec_from_file_location("kernel", path)
        monkeypatch.setitem(sys.modules, "kernel", importlib.util.module_from_spec(spec))
        spec.loader.exec_module(sys.modules["kernel"])
        return sys.modules["kernel"]

    return load


def with_body(body):
    return "def f(tap: Tap, x: Int16s, n: int) -> int:\n" + textwrap.indent(
        f"{body}\nreturn 0", "    "
    )


def test_records_views_and_state_mean_the_same_in_c_and_micropython(module):
    m = module("""
        def weigh(tap: Tap, x: Int16s) -> int:
            return tap.gain * (tap.taps[0] * x[0] - tap.taps[1] * x[1:][0])
        def f(bank: Bank, memory: Memory, x: Int16s, y: Int16s) -> int:
            total = weigh(bank.first, x[2:4]) - -LIMIT
            for tap in bank.rest:
                total += weigh(tap, x[:2]) >> 1 + (x[0] & 1) ^ 5 | 2
            i = 0
            while i < 9:
                i += 1
                if x[i & 3] & 1 == 1 and (x[0] > 0 or i != 2):
                    continue
                elif abs(x[1]) % 3 == 0:
                    break
                else:
                    total -= STEPS[i % 3] * (i // 2) - (i - 4)
            small: Int16 = x[3]
            small += 1 if total < 0 else -1
            tail = y[1:]
            tail[0] = min(max(total, -100), 100)
            tail[0] += small
            count = memory.count
            count.calls += 1
            memory.last[0] += total
            return memory.last[0] + memory.count.calls
    """)
    bank = m.Bank(
        m.Tap(3, table("b", [4, -5])), (m.Tap(1, table("b", [1, 2])), m.Tap(-2, table("b", [7, 0])))
    )
    x = np.random.default_rng(0).integers(-50, 50, (200, 4), np.int16)
    y, expected_y = np.zeros((2, 200, 2), np.int16)
    memory = m.Memory(m.Count(0), zeros("i", 1))
    expected = [
        checking(m.f)(bank, memory, a.data, b.data) for a, b in zip(x, expected_y, strict=True)
    ]
    assert run_rows(m.f, bank, m.Memory(m.Count(0), zeros("i", 1)), x, y).tolist() == expected
    assert np.array_equal(y, expected_y)

    for viper in True, False:
        translated = Module(viper)
        translated.add(m.f, bank=bank, memory=m.Memory(m.Count(0), zeros("i", 1)))
        calls = (
            f"y = array('h', [0, 0])\nprint([[f(array('h', x), y), y[1]] for x in {x.tolist()}])"
        )
        output = run_micropython(translated.source() + calls)
        assert json.loads(output) == np.column_stack([expected, expected_y[:, 1]]).tolist()


@pytest.mark.parametrize(
    ("body", "line"),
    [
        ("a = 1.5", 0), ("a = n / 2", 0), ("a = n ** 2", 0), ("a = [0] * n", 0), ("a = len(x)", 0),
        ("a = 2147483648", 0), ("a = n > 0", 0), ("a = x[::2]", 0), ("a = tap.nothing", 0),
        ("a, b = 1, 2", 0), ("a = max(1, 2, 3)", 0), ("a = f(tap, x, n)", 0), ("print(n)", 0),
        ("if n:\n    n = 0", 0), ("if 0 < n < 2:\n    n = 0", 0), ("x = x[1:]", 0),
        ("tap.gain = 1", 0), ("tap.taps[0] = 1", 0), ("STEPS[0] = 1", 0), ("poke(STEPS)", 0),
        ("a = x[0] + poke(x)", 0), ("poke(n)", 0), ("LIMIT += 1", 0),
        ("view = tap.taps[1:]\nview[0] = 1", 0),
        ("for i in range(0, n, 2):\n    x[i] = 0", 0), ("for i in range(x[0]):\n    x[0] = 0", 0),
        ("for i in range(n):\n    n = 0", 1), ("for i in range(n):\n    i = 0", 1),
        ("for i in range(n):\n    x[i] = 0\nn = i", 2), ("if n > 0:\n    a = 1\nn = a", 2),
    ],
)  # fmt: skip
def test_source_outside_the_subset_is_refused_with_its_place(module, body, line):
    with pytest.raises(SubsetError, match=rf"kernel\.py:{HEAD.count(chr(10)) + 2 + line}: "):
        c_source([module(with_body(body)).f])


@pytest.mark.parametrize(
    "signature",
    ["f(x) -> int", "f(x: float) -> int", "f(x: int = 1) -> int", "f(*x: int) -> int", "f(x: int)"],
)
def test_other_signatures_are_refused(module, signature):
    with pytest.raises(SubsetError, match=r"kernel\.py:\d+: "):
        c_source([module(f"def {signature}:\n    return 0").f])


@pytest.mark.parametrize(
    "body",
    ["a = 65536 * 32768", "a = n // 2", "a = n % 2", "a = x[n]", "a = x[n:]", "a = x[9:]",
     "a = n << 1", "a = 1 >> 32", "a: Int16 = 32767\na += 1", "a = abs(n - 2147483647)"],
)  # fmt: skip
def test_checking_mode_raises_where_c_would_differ(module, body):
    kernel = module(with_body(body)).f
    assert kernel(None, zeros("h", 2), -1) == 0
    with pytest.raises(OutsideC):
        checking(kernel)(None, zeros("h", 2), -1)
