"""Write kernels as MicroPython, in viper or in plain bytecode, so that they allocate nothing.

A call or a slice would allocate or be slow there. So each entry becomes one function: calls are
inlined, records are folded into constants, and a view is a buffer's name with an offset.
"""

import ast
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from neuromast_edge.records import is_mutable
from neuromast_export.translate.subset import Buffer, Function, Kernel, check

_POINTERS = {"b": "ptr8", "h": "ptr16", "i": "ptr32"}
_SMALL = 1 << 30  # MicroPython's ints allocate from here up

Integer = int | str  # a constant, or code without side effects


@dataclass(frozen=True)
class _View:
    name: str
    code: str
    offset: Integer = 0


@dataclass
class _Frame:
    """One inlined call."""

    kernel: Kernel
    names: dict[str, Any]
    result: str
    returned: str  # the flag by which a `return` gets out of loops
    changing: set[str] = field(default_factory=set)
    loops: int = 0


class Module:
    """Collects entry functions and the arrays that they use."""

    def __init__(self, viper: bool) -> None:
        self.viper = viper
        self._arrays: dict[Any, tuple[_View, str, Any]] = {}
        self._functions: list[str] = []

    def add(self, function: Function, **bound: Any) -> None:
        """Add an entry. Its parameters are those of the kernel that are not `bound`."""
        self._functions.append(_Entry(self).write(check(function), bound))

    def array(self, key: Any, values: memoryview) -> _View:
        """Return the global array that holds a buffer, which starts as `values`."""
        if key not in self._arrays:
            content = repr(values.tobytes()) if any(values) else f"bytes({values.nbytes})"
            view = _View(f"a{len(self._arrays)}", values.format)
            self._arrays[key] = view, f'_{view.name} = array("{view.code}", {content})', values
        return self._arrays[key][0]

    def source(self) -> str:
        """Return the module's text."""
        arrays = [line for _, line, _ in self._arrays.values()]
        return "\n".join(["from array import array", *arrays, *self._functions]) + "\n"


def _text(value: Integer) -> str:
    if isinstance(value, str):
        return value
    return f"int({value})" if abs(value) >= _SMALL else f"({value})" if value < 0 else str(value)


def _combine(left: Integer, operator: ast.operator | ast.cmpop, right: Integer) -> Integer:
    """Return an operation as code, or as its value if both sides are constant."""
    a, b = ast.Name("a"), ast.Name("b")
    node = (
        ast.Compare(a, [operator], [b])
        if isinstance(operator, ast.cmpop)
        else ast.BinOp(a, operator, b)
    )
    symbol = ast.unparse(node)[2:-2]
    if isinstance(left, int) and isinstance(right, int):
        return int(eval(f"({left}) {symbol} ({right})"))
    if (right == 0 and symbol in ("+", "-", "<<", ">>")) or (right == 1 and symbol == "*"):
        return left
    return right if left == 0 and symbol == "+" else f"({_text(left)} {symbol} {_text(right)})"


def _has_return(body: list[ast.stmt]) -> bool:
    return any(isinstance(part, ast.Return) for node in body for part in ast.walk(node))


class _Entry:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.lines: list[str] = []
        self.depth = 1
        self.locals = 0
        self.globals: dict[_View, None] = {}

    def write(self, kernel: Kernel, bound: Mapping[str, Any]) -> str:
        viper, parameters, arguments = self.module.viper, [], []
        for name, kind in kernel.parameters.items():
            if name in bound:
                arguments.append(bound[name])
                continue
            arguments.append(_View(name, kind.code) if isinstance(kind, Buffer) else name)
            hint = _POINTERS[kind.code] if isinstance(kind, Buffer) else "int"
            parameters.append(f"{name}: {hint}" if viper else name)
        self.emit(f"return {_text(self.inline(kernel, arguments))}")
        loads = [
            f"    {v.name} = {_POINTERS[v.code]}(_{v.name})"
            if viper
            else f"    {v.name} = _{v.name}"
            for v in self.globals
        ]
        head = f"def {kernel.name}({', '.join(parameters)})"
        return "\n".join(
            [f"@micropython.viper\n{head} -> int:" if viper else f"{head}:", *loads, *self.lines]
        )

    def emit(self, line: str) -> None:
        self.lines.append("    " * self.depth + line)

    def local(self, value: Integer | None = None) -> str:
        """Return a new local. Names are reused as blocks end, since small ports allow few."""
        self.locals += 1
        if value is not None:
            self.emit(f"v{self.locals} = {_text(value)}")
        return f"v{self.locals}"

    def simple(self, value: Integer) -> Integer:
        """Return a form of `value` that is cheap to repeat."""
        return value if isinstance(value, int) or value.isidentifier() else self.local(value)

    @contextmanager
    def block(self, head: str) -> Iterator[None]:
        self.emit(head)
        count, self.depth, size = self.locals, self.depth + 1, len(self.lines)
        yield
        if len(self.lines) == size:
            self.emit("pass")
        self.locals, self.depth = count, self.depth - 1

    def inline(self, kernel: Kernel, arguments: list[Any]) -> Integer:
        body = kernel.tree.body
        result = self.local() if kernel.returns else "0"
        count = self.locals
        loops = [part for part in ast.walk(kernel.tree) if isinstance(part, ast.For | ast.While)]
        returned = self.local(0) if any(_has_return(loop.body) for loop in loops) else ""
        frame = _Frame(kernel, {}, result, returned)
        for node in ast.walk(kernel.tree):
            if isinstance(node, ast.Assign | ast.AugAssign) and node not in kernel.declarations:
                target = node.targets[0] if isinstance(node, ast.Assign) else node.target
                frame.changing.add(ast.unparse(target))
        for name, value in zip(kernel.parameters, arguments, strict=True):
            self.bind(frame, name, value, copy=False)
        if _has_return(body[:-1]) or (
            _has_return(body[-1:]) and not isinstance(body[-1], ast.Return)
        ):
            with self.block("while True:"):  # so that `break` can stand for `return`
                self.statements(frame, body)
                self.emit("break")
        else:
            self.statements(frame, body)
        self.locals = count
        return result

    def bind(self, frame: _Frame, name: str, value: Any, copy: bool = True) -> None:
        """A callee cannot change its caller's locals, so an argument needs no copy."""
        if isinstance(value, _View) and isinstance(value.offset, str):
            offset = self.local(value.offset) if copy else self.simple(value.offset)
            value = _View(value.name, value.code, offset)
        elif name in frame.changing or (copy and isinstance(value, str)):
            value = self.local(value)
        elif isinstance(value, str):
            value = self.simple(value)
        frame.names[name] = value

    def statements(self, frame: _Frame, body: list[ast.stmt]) -> None:
        for node in body:
            count = self.locals
            self.statement(frame, node)
            if node not in frame.kernel.declarations:
                self.locals = count

    def statement(self, frame: _Frame, node: ast.stmt) -> None:
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
                ast.Name(name), _, ast.expr() as value
            ) if node in frame.kernel.declarations:
                self.bind(frame, name, self.value(frame, value))
            case ast.Assign([target], value):
                self.store(frame, target, self.value(frame, value))
            case ast.AugAssign(target, operator, value):
                self.store(frame, target, self.value(frame, ast.BinOp(target, operator, value)))
            case ast.If(test, body, otherwise):
                condition = self.value(frame, test)
                if isinstance(condition, int):
                    self.statements(frame, body if condition else otherwise)
                    return
                with self.block(f"if {condition}:"):
                    self.statements(frame, body)
                if otherwise:
                    with self.block("else:"):
                        self.statements(frame, otherwise)
            case ast.For() | ast.While():
                self.loop(frame, node)
            case ast.Return(value):
                if value:
                    self.emit(f"{frame.result} = {_text(self.value(frame, value))}")
                if frame.loops:
                    self.emit(f"{frame.returned} = 1")
                if node is not frame.kernel.tree.body[-1]:
                    self.emit("break")
            case ast.Expr(ast.Call() as call):
                self.value(frame, call)
            case ast.Break() | ast.Continue():
                self.emit(ast.unparse(node))

    def loop(self, frame: _Frame, node: ast.For | ast.While) -> None:
        if isinstance(node, ast.For) and not isinstance(node.iter, ast.Call):
            for record in self.value(frame, node.iter):
                frame.names[ast.unparse(node.target)] = record
                self.statements(frame, node.body)
            return
        head = "while True:"
        if isinstance(node, ast.For) and isinstance(node.iter, ast.Call):
            bounds = [_text(self.simple(self.value(frame, bound))) for bound in node.iter.args]
            counter = frame.names[ast.unparse(node.target)] = self.local()
            head = f"for {counter} in range({', '.join(bounds)}):"
        frame.loops += 1
        with self.block(head):
            if isinstance(node, ast.While):  # its test may need statements of its own
                self.emit(f"if {_text(self.value(frame, node.test))}: pass")
                self.emit("else: break")
            self.statements(frame, node.body)
        frame.loops -= 1
        if _has_return(node.body):
            self.emit(f"if {frame.returned}: break")

    def place(self, frame: _Frame, node: ast.expr) -> _View:
        """Return the element that a subscript, or an int field of a mutable record, stands for."""
        if isinstance(node, ast.Attribute):
            record = self.value(frame, node.value)
            start = memoryview(getattr(record, node.attr).to_bytes(4, "little", signed=True))
            return self.shared((id(record), node.attr), start.cast("i"))
        assert isinstance(node, ast.Subscript)
        view = self.view(self.value(frame, node.value))
        index = node.slice.lower if isinstance(node.slice, ast.Slice) else node.slice
        offset = _combine(view.offset, ast.Add(), self.value(frame, index) if index else 0)
        return _View(view.name, view.code, offset)

    def view(self, buffer: _View | memoryview) -> _View:
        return buffer if isinstance(buffer, _View) else self.shared(id(buffer), buffer)

    def shared(self, key: Any, values: memoryview) -> _View:
        view = self.module.array(key, values)
        self.globals[view] = None
        return view

    def store(self, frame: _Frame, target: ast.expr, value: Integer) -> None:
        if isinstance(target, ast.Name):
            self.emit(f"{frame.names[target.id]} = {_text(value)}")
        else:
            place = self.place(frame, target)
            self.emit(f"{place.name}[{_text(place.offset)}] = {_text(value)}")

    def load(self, place: _View) -> str:
        """Viper's loads are unsigned, even those of 32 bits on a 64-bit host."""
        element = f"{place.name}[{_text(place.offset)}]"
        if not self.module.viper:
            return element
        if place.code == "i":
            word = self.local(element)
            return f"(({word} & {_SMALL - 1}) + (((({word} >> 30) & 3) ^ 2) - 2 << 30))"
        sign = 128 if place.code == "b" else 32768
        return f"(({element} ^ {sign}) - {sign})"

    def value(self, frame: _Frame, node: ast.expr) -> Any:
        match node:
            case ast.Name(name):
                return frame.names[name] if name in frame.names else frame.kernel.constants[name]
            case ast.Attribute(owner, name):
                record = self.value(frame, owner)
                is_state = is_mutable(type(record)) and isinstance(getattr(record, name), int)
                return self.load(self.place(frame, node)) if is_state else getattr(record, name)
            case ast.Subscript(_, index):
                place = self.place(frame, node)
                return place if isinstance(index, ast.Slice) else self.load(place)
            case ast.BinOp(left, operator, right):
                return _combine(self.value(frame, left), operator, self.value(frame, right))
            case ast.Compare(left, [comparison], [right]):
                return _combine(self.value(frame, left), comparison, self.value(frame, right))
            case ast.UnaryOp(_, operand):  # before 1.29, viper's -x overwrites x
                return _combine(0, ast.Sub(), self.value(frame, operand))
            case ast.BoolOp(connective, [first, *rest]):
                then = rest[0] if len(rest) == 1 else ast.BoolOp(connective, rest)
                if isinstance(connective, ast.And):
                    return self.choice(frame, first, self.flag(then), ast.Constant(0))
                return self.choice(frame, first, ast.Constant(1), self.flag(then))
            case ast.IfExp(test, body, otherwise):
                return self.choice(frame, test, body, otherwise)
            case ast.Call(ast.Name(name), arguments):
                values = [self.value(frame, argument) for argument in arguments]
                callee = frame.kernel.callees.get(name)
                return self.inline(callee, values) if callee else self.builtin(name, values)
        return ast.literal_eval(node)

    @staticmethod
    def flag(condition: ast.expr) -> ast.expr:
        """Viper keeps bools and ints apart."""
        return ast.IfExp(condition, ast.Constant(1), ast.Constant(0))

    def choice(self, frame: _Frame, test: ast.expr, body: ast.expr, otherwise: ast.expr) -> Any:
        condition = self.value(frame, test)
        if isinstance(condition, int):
            return self.value(frame, body if condition else otherwise)
        chosen = self.local()
        for head, node in (f"if {condition}:", body), ("else:", otherwise):
            with self.block(head):
                self.emit(f"{chosen} = {_text(self.value(frame, node))}")
        return chosen

    def builtin(self, name: str, values: list[Any]) -> Integer:
        """Viper's own min, max and abs return objects."""
        if name == "abs":
            name, values = "max", [x := self.simple(values[0]), _combine(0, ast.Sub(), x)]
        if all(isinstance(value, int) for value in values):
            return int(min(values) if name == "min" else max(values))
        kept, other = self.local(values[0]), _text(self.simple(values[1]))
        self.emit(f"if {other} {'<' if name == 'min' else '>'} {kept}: {kept} = {other}")
        return kept
