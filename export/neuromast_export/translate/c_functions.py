"""Write a checked kernel as a C99 function."""

import ast
from typing import Any

from neuromast_edge.records import element_type, is_mutable, is_record
from neuromast_export.translate.subset import Buffer, Kernel

C_TYPES = {"b": "int8_t", "h": "int16_t", "i": "int32_t"}
_WIDTH = 100
OPERATORS = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "/", ast.Mod: "%",
    ast.LShift: "<<", ast.RShift: ">>", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^",
    ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!=",
    ast.And: "&&", ast.Or: "||",
}  # fmt: skip


def c_function(kernel: Kernel, lowering: str = "") -> str:
    """Return the definition. `lowering` is C that may do the job and return before the body."""
    return _Writer(kernel).function(lowering)


def comment(text: str) -> str:
    """Return a C comment that `text` cannot end."""
    return "/* " + text.replace("*/", "* /").replace("/*", "/ *") + " */"


def _indent(lines: list[str]) -> list[str]:
    return [line if line.startswith("#") else "    " + line for line in lines]


class _Writer:
    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.narrow: set[str] = set()

    def function(self, lowering: str) -> str:
        kernel = self.kernel
        summary = ast.get_docstring(kernel.tree)
        parameters = [
            self.declaration(kind, name, "restrict " if isinstance(kind, Buffer) else "")
            for name, kind in kernel.parameters.items()
        ]
        head = f"KERNEL {'int32_t' if kernel.returns else 'void'} {kernel.name}("
        joint = ", " if len(head + ", ".join(parameters)) < _WIDTH else ",\n" + " " * len(head)
        used = {node.id for node in ast.walk(kernel.tree) if isinstance(node, ast.Name)}
        return "\n".join([
            *([comment(summary)] if summary else []),
            f"{head}{joint.join(parameters) or 'void'})",
            "{",
            *(f"    (void){name};" for name in kernel.parameters if name not in used),
            *lowering.splitlines(),
            *self.block(kernel.tree.body[1:] if summary else kernel.tree.body),
            "}",
        ])  # fmt: skip

    def declaration(self, kind: Any, name: str, qualifier: str = "") -> str:
        if kind is int:
            return f"int32_t {name}"
        constant = "" if name in self.kernel.written or is_mutable(kind) else "const "
        pointee = C_TYPES[kind.code] if isinstance(kind, Buffer) else kind.__name__
        return f"{constant}{pointee} *{qualifier}{name}"

    def block(self, body: list[ast.stmt]) -> list[str]:
        narrow = set(self.narrow)
        lines = [line for node in body for line in self.statement(node)]
        self.narrow = narrow
        return _indent(lines)

    def statement(self, node: ast.stmt) -> list[str]:
        match node:
            case ast.Assign([ast.Name(name)], value) if node in self.kernel.declarations:
                return [f"{self.declaration(self.kernel.types[value], name)} = {self.text(value)};"]
            case ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                self.narrow.add(name)
                return [f"int16_t {name} = (int16_t){self.operand(value)};"]
            case ast.Assign([target], value):
                return [self.store(target, value)]
            case ast.AugAssign(target, operator, value) if self.stored_type(target) == "int32_t":
                return [f"{self.text(target)} {OPERATORS[type(operator)]}= {self.text(value)};"]
            case ast.AugAssign(target, operator, value):
                return [self.store(target, ast.BinOp(target, operator, value))]
            case ast.If(test, body, otherwise):
                return [f"if ({self.text(test)}) {{", *self.block(body), *self.otherwise(otherwise)]
            case ast.While(test, body):
                return [f"while ({self.text(test)}) {{", *self.block(body), "}"]
            case ast.For(ast.Name(name), source, body):
                return [*self.loop(name, source), *self.block(body), "}"]
            case ast.Return(value):
                return [f"return {self.text(value)};" if value else "return;"]
            case ast.Expr(value):
                return [f"{self.text(value)};"]
        return ["break;" if isinstance(node, ast.Break) else "continue;"]

    def otherwise(self, body: list[ast.stmt]) -> list[str]:
        if len(body) == 1 and isinstance(body[0], ast.If):
            first, *rest = self.statement(body[0])
            return [f"}} else {first}", *rest]
        return ["} else {", *self.block(body), "}"] if body else ["}"]

    def loop(self, name: str, source: ast.expr) -> list[str]:
        if isinstance(source, ast.Call):
            start = self.text(source.args[0]) if len(source.args) == 2 else "0"
            stop = self.operand(source.args[-1])
            return [f"for (int32_t {name} = {start}; {name} < {stop}; {name}++) {{"]
        items, index = self.text(source), f"{name}_index"
        kind = element_type(self.kernel.types[source])
        return [
            "UNROLL",
            f"for (int32_t {index} = 0; {index} < {items}_count; {index}++) {{",
            f"    {self.declaration(kind, name)} = &{items}[{index}];",
        ]

    def stored_type(self, target: ast.expr) -> str:
        if isinstance(target, ast.Subscript):
            return C_TYPES[self.kernel.types[target.value].code]
        return "int16_t" if ast.unparse(target) in self.narrow else "int32_t"

    def store(self, target: ast.expr, value: ast.expr) -> str:
        kind = self.stored_type(target)
        text = self.text(value) if kind == "int32_t" else f"({kind}){self.operand(value)}"
        return f"{self.text(target)} = {text};"

    def operand(self, node: ast.expr, parent: ast.operator | None = None) -> str:
        """Bracket all but a product within a sum, as C's precedence differs from Python's."""
        if isinstance(node, ast.BinOp):
            bare = isinstance(parent, ast.Add | ast.Sub) and isinstance(node.op, ast.Mult)
        else:
            bare = not isinstance(node, ast.IfExp | ast.BoolOp | ast.UnaryOp)
        return self.text(node) if bare else f"({self.text(node)})"

    def member(self, node: ast.Attribute) -> str:
        if isinstance(node.value, ast.Attribute):
            return f"{self.member(node.value)}.{node.attr}"
        return f"{self.text(node.value)}->{node.attr}"

    def text(self, node: ast.expr) -> str:
        match node:
            case ast.Attribute():
                return ("&" if is_record(self.kernel.types[node]) else "") + self.member(node)
            case ast.Subscript(owner, ast.Slice(None)):
                return self.text(owner)
            case ast.Subscript(owner, ast.Slice(ast.expr() as start)):
                return f"&{self.base(owner)}[{self.text(start)}]"
            case ast.Subscript(owner, index):
                return f"{self.base(owner)}[{self.text(index)}]"
            case ast.BinOp(left, operator, right):
                symbol = OPERATORS[type(operator)]
                return f"{self.operand(left, operator)} {symbol} {self.operand(right, operator)}"
            case ast.Compare(left, [comparison], [right]):
                return f"{self.operand(left)} {OPERATORS[type(comparison)]} {self.operand(right)}"
            case ast.BoolOp(connective, values):
                return f" {OPERATORS[type(connective)]} ".join(map(self.operand, values))
            case ast.UnaryOp(_, value):
                return f"-{self.operand(value)}"
            case ast.IfExp(test, body, otherwise):
                return f"{self.operand(test)} ? {self.operand(body)} : {self.operand(otherwise)}"
            case ast.Call(ast.Name(name), arguments):
                callee = name if name in self.kernel.callees else f"{name}32"
                return f"{callee}({', '.join(map(self.text, arguments))})"
        return ast.unparse(node)

    def base(self, node: ast.expr) -> str:
        return f"({self.text(node)})" if isinstance(node, ast.Subscript) else self.text(node)
