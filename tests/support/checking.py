"""Run kernels in CPython, raising wherever C would differ or MicroPython would allocate."""

import ast
import operator
from functools import cache

from neuromast_export.translate.subset import reachable

OPERATORS = {
    "Add": operator.add, "Sub": operator.sub, "Mult": operator.mul, "FloorDiv": operator.floordiv,
    "Mod": operator.mod, "LShift": operator.lshift, "RShift": operator.rshift,
    "BitAnd": operator.and_, "BitOr": operator.or_, "BitXor": operator.xor,
}  # fmt: skip


class OutsideC(Exception):
    pass


def _fits(value, bits=31):
    if not -(1 << bits - 1) <= value < 1 << bits - 1:
        raise OutsideC(f"{value} needs more than {bits} bits")
    return value


def _apply(name, left, right):
    if name in ("FloorDiv", "Mod") and (left < 0 or right <= 0):
        raise OutsideC(f"{left} {name} {right}")
    if name.endswith("Shift") and (not 0 <= right < 32 or (name == "LShift" and left < 0)):
        raise OutsideC(f"{left} {name} {right}")
    return _fits(OPERATORS[name](left, right))


def _index(buffer, index):
    """Python counts a negative index from the end, and cuts a view short; C does neither."""
    if not 0 <= index <= len(buffer):
        raise OutsideC(f"index {index} of {len(buffer)}")
    return index


def _call(name, *arguments):
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


def _loaded(node):
    return ast.parse(ast.unparse(node), mode="eval").body


class _Guard(ast.NodeTransformer):
    def __init__(self):
        self.narrow = set()

    def visit_BinOp(self, node):
        self.generic_visit(node)
        return _call("_apply", ast.Constant(type(node.op).__name__), node.left, node.right)

    def visit_UnaryOp(self, node):
        return _call("_fits", self.generic_visit(node))

    def visit_Call(self, node):
        self.generic_visit(node)
        return _call("_fits", node) if node.func.id == "abs" else node

    def visit_AugAssign(self, node):
        value = ast.BinOp(_loaded(node.target), node.op, node.value)
        return self.visit(ast.Assign([node.target], value, lineno=node.lineno))

    def visit_AnnAssign(self, node):
        self.narrow.add(node.target.id)
        return self.visit(ast.Assign([node.target], node.value, lineno=node.lineno))

    def visit_Assign(self, node):
        self.generic_visit(node)
        if ast.unparse(node.targets[0]) in self.narrow:
            node.value = _call("_fits", node.value, ast.Constant(16))
        return node

    def visit_Subscript(self, node):
        self.generic_visit(node)
        if not isinstance(node.slice, ast.Slice):
            node.slice = _call("_index", node.value, node.slice)
            return node
        for side in "lower", "upper":
            if bound := getattr(node.slice, side):
                setattr(node.slice, side, _call("_index", node.value, bound))
        return node


@cache
def checking(function):
    """Return the kernel with every operation guarded."""
    built = {}
    for kernel in reachable(function):
        tree = _Guard().visit(ast.parse(ast.unparse(kernel.tree)))
        scope = kernel.function.__globals__ | {name: built[name] for name in kernel.callees}
        scope |= {"_apply": _apply, "_fits": _fits, "_index": _index}
        exec(ast.unparse(tree), scope)
        built[kernel.name] = scope[kernel.name]
    return built[function.__name__]
