"""Check that a kernel keeps to the subset in which Python and C mean the same."""

import ast
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

from neuromast_edge.records import buffer_code, element_type, hints, is_mutable, is_record

Function = Callable[..., Any]

BUILTINS = {"min": 2, "max": 2, "abs": 1}
ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod)
BITWISE = (ast.LShift, ast.RShift, ast.BitAnd, ast.BitOr, ast.BitXor)
COMPARISONS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)


class SubsetError(Exception):
    """Source that cannot be translated. The message starts with its file and line."""


@dataclass(frozen=True)
class Buffer:
    """The type of a buffer or view."""

    code: str


@dataclass(eq=False)
class Kernel:
    """A checked function, with what a renderer needs to know of it."""

    function: Function
    tree: ast.FunctionDef
    parameters: dict[str, Any]
    returns: bool
    types: dict[ast.AST, Any] = field(default_factory=dict)
    declarations: set[ast.stmt] = field(default_factory=set)  # first assignments to a name
    constants: dict[str, int | memoryview] = field(default_factory=dict)
    callees: dict[str, "Kernel"] = field(default_factory=dict)
    written: set[str] = field(default_factory=set)  # parameters, and views of them

    @property
    def name(self) -> str:
        return self.tree.name


def subset_type(hint: Any) -> Any:
    """Return a type hint as the checker holds it."""
    code = buffer_code(hint)
    return Buffer(code) if code else hint


def reachable(*roots: Function) -> list[Kernel]:
    """Return the checked `roots` and all that they call, callees first."""
    order: dict[Kernel, None] = {}

    def visit(kernel: Kernel) -> None:
        for callee in kernel.callees.values():
            visit(callee)
        order[kernel] = None

    for root in roots:
        visit(check(root))
    return list(order)


@cache
def _definitions(path: str) -> dict[str, ast.FunctionDef]:
    module = ast.parse(Path(path).read_bytes())
    return {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}


_checked: dict[Function, Kernel] = {}


def check(function: Function, callers: tuple[Function, ...] = ()) -> Kernel:
    """Return the checked kernel, or raise SubsetError."""
    if function not in _checked:
        _checked[function] = _Checker(function, callers).run()
    return _checked[function]


def _is_supported(kind: Any, in_record: Any = None) -> bool:
    if is_record(kind):
        same_kind = in_record is None or is_mutable(kind) == is_mutable(in_record)
        return same_kind and all(_is_supported(hint, kind) for hint in hints(kind).values())
    if element := element_type(kind):
        frozen_parent = in_record is not None and not is_mutable(in_record)
        return frozen_parent and is_record(element) and _is_supported(element, in_record)
    return kind is int or buffer_code(kind) is not None


class _Checker:
    def __init__(self, function: Function, callers: tuple[Function, ...]) -> None:
        self.path = inspect.getfile(function)
        self.callers = (*callers, function)
        tree = _definitions(self.path)[function.__name__]
        signature = dict(hints(function))
        result = signature.pop("return", None)
        names = [argument.arg for argument in tree.args.args]
        plain = not (tree.args.defaults or tree.decorator_list)
        if not plain or names != list(inspect.signature(function).parameters):
            self.refuse(tree, "a kernel takes plain positional parameters")
        if names != list(signature) or not all(map(_is_supported, signature.values())):
            self.refuse(tree, "each parameter must be an int, a buffer or a record of those")
        if result not in (int, type(None)):
            self.refuse(tree, "a kernel returns int or None")
        parameters = {name: subset_type(hint) for name, hint in signature.items()}
        self.kernel = Kernel(function, tree, parameters, result is int)
        self.scope = dict(parameters)
        self.origins: dict[str, ast.expr] = {}  # what each local view or record refers to
        self.fixed: set[str] = set()  # names that an enclosing `for` depends on

    def refuse(self, node: ast.stmt | ast.expr, reason: str) -> NoReturn:
        raise SubsetError(f"{self.path}:{node.lineno}: {reason}")

    def run(self) -> Kernel:
        tree = self.kernel.tree
        self.block(tree.body[1:] if ast.get_docstring(tree) else tree.body)
        if self.kernel.returns and not isinstance(tree.body[-1], ast.Return):
            self.refuse(tree.body[-1], "a kernel that returns int must end with `return`")
        return self.kernel

    @contextmanager
    def nested(self) -> Iterator[None]:
        """Forget the names of a block at its end, as C does."""
        scope, fixed = dict(self.scope), set(self.fixed)
        yield
        self.scope, self.fixed = scope, fixed

    def block(self, body: list[ast.stmt]) -> None:
        with self.nested():
            for node in body:
                self.statement(node)

    def statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign([ast.Name(name)], value) if name not in self.scope:
                self.declare(node, name, value)
            case ast.AnnAssign(ast.Name(name), ast.Name("Int16"), ast.expr() as value) if (
                name not in self.scope and self.expression(value) is int
            ):
                self.declare(node, name, value)
            case ast.Assign([target], value):
                self.assign(target, value)
            case ast.AugAssign(target, operator, value) if isinstance(
                operator, ARITHMETIC + BITWISE
            ):
                self.assign(target, value)
            case ast.If(test, body, otherwise):
                self.condition(test)
                self.block(body)
                self.block(otherwise)
            case ast.While(test, body, []):
                self.condition(test)
                self.block(body)
            case ast.For(ast.Name(name), source, body, []) if name not in self.scope:
                with self.nested():
                    self.scope[name] = self.loop_item(source)
                    self.fixed.add(name)
                    jumps = (
                        p
                        for p in ast.walk(node)
                        if isinstance(p, ast.Break | ast.Continue | ast.Return)
                    )
                    if self.scope[name] is not int and any(jumps):
                        self.refuse(
                            node, "a loop over records is unrolled, so it cannot be left early"
                        )
                    self.block(body)
            case ast.Return(value) if (value is not None) == self.kernel.returns:
                if value is not None:
                    self.integer(value, may_write=True)
            case ast.Expr(ast.Call() as call):
                self.expression(call, may_write=True)
            case ast.Break() | ast.Continue():
                pass
            case _:
                self.refuse(node, f"`{ast.unparse(node).splitlines()[0]}` is outside the subset")

    def declare(self, node: ast.stmt, name: str, value: ast.expr) -> None:
        self.scope[name] = self.expression(value, may_write=True)
        if self.scope[name] is None or element_type(self.scope[name]):
            self.refuse(node, "a local is an int, a view or a record")
        self.origins[name] = value
        self.kernel.declarations.add(node)

    def assign(self, target: ast.expr, value: ast.expr) -> None:
        self.integer(value)
        self.integer(target)
        if not isinstance(target, ast.Name):
            self.write(target)
        elif target.id in self.fixed or target.id not in self.scope:
            self.refuse(target, f"`{target.id}` is a constant or bounds a loop, and cannot change")

    def write(self, node: ast.expr) -> None:
        """Note that the memory behind `node` changes."""
        match node:
            case ast.Subscript(owner):
                self.write(owner)
            case ast.Attribute(owner) if is_mutable(self.kernel.types[owner]):
                self.write(owner)
            case ast.Name(name) if name in self.scope:
                self.kernel.written.add(name)
                if name in self.origins:
                    self.write(self.origins[name])
            case _:
                self.refuse(node, f"`{ast.unparse(node)}` is constant")

    def loop_item(self, source: ast.expr) -> Any:
        match source:
            case ast.Call(ast.Name("range"), [_] | [_, _] as bounds, []):
                for bound in bounds:
                    self.integer(bound)
                self.hold(bounds[-1])
                return int
            case ast.Attribute() if element := element_type(self.expression(source)):
                return element
        self.refuse(source, "a `for` takes range(stop), range(start, stop) or a tuple of records")

    def hold(self, stop: ast.expr) -> None:
        """C reads a loop's bound on every turn and Python once, so it must not change."""
        for part in ast.walk(stop):
            if isinstance(part, ast.Subscript) or is_mutable(self.kernel.types.get(part)):
                self.refuse(stop, "copy a loop's bound from memory to a local first")
            if isinstance(part, ast.Name):
                self.fixed.add(part.id)

    def condition(self, node: ast.expr) -> None:
        match node:
            case ast.BoolOp(_, values):
                for value in values:
                    self.condition(value)
            case ast.Compare(left, [operator], [right]) if isinstance(operator, COMPARISONS):
                self.integer(left)
                self.integer(right)
            case _:
                self.refuse(node, "a condition compares two ints, joined by `and` and `or`")

    def integer(self, node: ast.expr, may_write: bool = False) -> None:
        if self.expression(node, may_write) is not int:
            self.refuse(node, f"`{ast.unparse(node)}` must be an int")

    def expression(self, node: ast.expr, may_write: bool = False) -> Any:
        kind = self.call(node, may_write) if isinstance(node, ast.Call) else self.value(node)
        self.kernel.types[node] = kind
        return kind

    def value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value) if type(value) is int and value < 2**31:
                return int
            case ast.Name(name):
                return self.scope[name] if name in self.scope else self.constant(node, name)
            case ast.Attribute(owner, name) if is_record(kind := self.expression(owner)):
                if name in hints(kind):
                    return subset_type(hints(kind)[name])
            case ast.Subscript(owner, index) if isinstance(kind := self.expression(owner), Buffer):
                if not isinstance(index, ast.Slice):
                    self.integer(index)
                    return int
                if index.step is None:
                    for bound in filter(None, (index.lower, index.upper)):
                        self.integer(bound)
                    return kind
            case ast.BinOp(left, operator, right) if isinstance(operator, ARITHMETIC + BITWISE):
                self.integer(left)
                self.integer(right)
                return int
            case ast.UnaryOp(ast.USub(), operand):
                self.integer(operand)
                return int
            case ast.IfExp(test, body, otherwise):
                self.condition(test)
                self.integer(body)
                self.integer(otherwise)
                return int
        self.refuse(node, f"`{ast.unparse(node)}` is outside the subset")

    def constant(self, node: ast.expr, name: str) -> Any:
        function = self.kernel.function
        value = None if name in function.__code__.co_varnames else function.__globals__.get(name)
        if type(value) is int and abs(value) < 2**31:
            self.kernel.constants[name] = value
            return int
        if isinstance(value, memoryview) and value.readonly:
            self.kernel.constants[name] = value
            return Buffer(value.format)
        self.refuse(node, f"`{name}` is no constant, and is not set in this or an outer block")

    def call(self, node: ast.Call, may_write: bool) -> Any:
        name = ast.unparse(node.func)
        if BUILTINS.get(name) == len(node.args) and not node.keywords:
            for argument in node.args:
                self.integer(argument)
            return int
        function = self.kernel.function.__globals__.get(name)
        if not inspect.isfunction(function) or function.__name__ != name or node.keywords:
            self.refuse(node, f"`{name}` is not a kernel called with positional arguments")
        if function in self.callers:
            self.refuse(node, f"`{name}` is recursive")
        callee = self.kernel.callees[name] = check(function, self.callers)
        if [self.expression(value) for value in node.args] != list(callee.parameters.values()):
            self.refuse(node, f"the arguments do not match the parameters of `{name}`")
        for parameter, argument in zip(callee.parameters, node.args, strict=True):
            if parameter in callee.written:
                if not may_write:  # C leaves the order within an expression open
                    self.refuse(node, f"`{name}` writes, so it needs a statement of its own")
                self.write(argument)
        return int if callee.returns else None
