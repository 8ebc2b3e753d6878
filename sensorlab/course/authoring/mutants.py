"""Make small slips in a model solution, one at a time."""

import ast
import copy
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Mult],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    # < is not made <=: a lesson seldom says what a tie should do.
    ast.Lt: [ast.Gt],
    ast.LtE: [ast.GtE],
    ast.Gt: [ast.Lt],
    ast.GtE: [ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
_PAIRS = ["min max", "argmin argmax", "minimum maximum", "sum mean", "any all", "zeros ones"]
_OPPOSITES = {a: b for pair in _PAIRS for a, b in [pair.split(), pair.split()[::-1]]}
_OPPOSITES |= {"log": "log10", "log10": "log", "median": "mean", "std": "var"}
#: Stands in for a statement, to show whether a check ever runs it.
UNREACHED = "raise RuntimeError"


class Mutant(NamedTuple):
    """A solution with one slip, and that slip in words."""

    code: str
    slip: str


def mutants(marked: str) -> Iterator[Mutant]:
    """Each slip that can be made in the lines of a cell that the student writes."""
    lines, inside, written = marked.splitlines(), False, set()
    for number, line in enumerate(lines, 1):
        inside = "### BEGIN SOLUTION" in line or inside and "### END SOLUTION" not in line
        if inside or line.endswith("# SOLUTION"):
            written.add(number)
    tree = ast.parse(marked)
    seen = {ast.unparse(tree)}
    for parent in list(ast.walk(tree)):
        if isinstance(parent, ast.Raise | ast.JoinedStr):
            continue
        for name, value in ast.iter_fields(parent):
            for i, node in enumerate(list(value) if isinstance(value, list) else [value]):
                if getattr(node, "lineno", None) not in written:
                    continue
                for new in _slips(node):
                    _put(parent, name, i, new)
                    code = ast.unparse(ast.fix_missing_locations(tree))
                    _put(parent, name, i, node)
                    if code not in seen and _compiles(code):
                        seen.add(code)
                        old, wrong = (ast.unparse(n).splitlines()[0] for n in (node, new))
                        line = lines[node.lineno - 1].strip()
                        yield Mutant(code, f"`{old}` made `{wrong}`, in: {line}")


def _compiles(code: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(code, "<mutant>", "exec")
    except SyntaxError:
        return False
    return True


def _put(parent: ast.AST, name: str, i: int, node: ast.AST) -> None:
    if isinstance(getattr(parent, name), list):
        getattr(parent, name)[i] = node
    else:
        setattr(parent, name, node)


def _but(node: ast.AST, **changes: Any) -> Any:
    new = copy.copy(node)
    vars(new).update(changes)
    return new


def _slips(node: ast.AST) -> Iterator[Any]:
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Return):
        yield ast.parse(UNREACHED).body[0]
    if isinstance(node, ast.BinOp | ast.AugAssign | ast.BoolOp):
        yield from (_but(node, op=other()) for other in _OPERATORS.get(type(node.op), []))
    match node:
        case ast.BinOp(left=left, right=right, op=op):
            yield from (left, right)
            if isinstance(op, ast.Sub | ast.Div | ast.MatMult):
                yield _but(node, left=right, right=left)
        case ast.BoolOp(values=values):
            yield from values
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Compare(ops=[first, *rest]):
            yield from (_but(node, ops=[other(), *rest]) for other in _OPERATORS[type(first)])
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Constant(value=float(value)):
            yield ast.Constant(2 * value or 1.0)
        case ast.Call(func=function, args=args, keywords=keywords):
            yield from args[:1]
            if isinstance(function, ast.Attribute):
                yield function.value
            for keyword in keywords:
                yield _but(node, keywords=[other for other in keywords if other is not keyword])
        case ast.Attribute(attr="T", value=value):
            yield value
        case ast.Attribute(attr=name) if name in _OPPOSITES:
            yield _but(node, attr=_OPPOSITES[name])
        case ast.Name(id="min" | "max" | "any" | "all" as name):
            yield _but(node, id=_OPPOSITES[name])
        case ast.Subscript(ctx=ast.Load(), value=value):
            yield value
        case ast.IfExp(body=body, orelse=orelse):
            yield from (body, orelse)
        case ast.If():
            yield from (_but(node, test=ast.Constant(truth)) for truth in (True, False))
        case ast.Assign() | ast.AugAssign() | ast.Expr(value=ast.Call()) | ast.Break():
            yield ast.Pass()
