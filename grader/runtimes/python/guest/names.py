"""Which of a module's names a statement sets, changes and reads."""

import ast
from dataclasses import dataclass, field

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass
class Names:
    binds: set[str] = field(default_factory=set)
    reads: set[str] = field(default_factory=set)  # now, or later in a function that the statement defines
    calls: set[str] = field(default_factory=set)  # now
    changes: set[str] = field(default_factory=set)  # now, in place
    commands: list[ast.Call] = field(default_factory=list)  # calls whose value is thrown away
    binds_later: set[str] = field(default_factory=set)  # through `global`, in a function that it defines
    changes_later: set[str] = field(default_factory=set)
    declared_global: set[str] = field(default_factory=set)


def names_of(statement: ast.stmt) -> Names:
    names = Names()
    _visit(statement, names)
    return names


def root_name(node: ast.AST) -> str:
    """`a` for `a.b[0].c()`, and "" where the expression does not start with a name."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call | ast.Starred):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def _visit(start: ast.AST, names: Names) -> None:
    waiting = [start]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Name):
            (names.reads if isinstance(node.ctx, ast.Load) else names.binds).add(node.id)
        elif isinstance(node, (*_FUNCTIONS, ast.ClassDef, *_COMPREHENSIONS)):
            waiting += _visit_scope(node, names)
        else:
            _note(node, names)
            waiting += ast.iter_child_nodes(node)


def _note(node: ast.AST, names: Names) -> None:
    if isinstance(node, ast.Attribute | ast.Subscript):
        if not isinstance(node.ctx, ast.Load):
            names.changes.add(root_name(node))
    elif isinstance(node, ast.Call):
        names.calls.add(root_name(node.func))
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        names.commands.append(node.value)
    elif isinstance(node, ast.alias):
        names.binds.add(node.asname or node.name.partition(".")[0])
    elif isinstance(node, ast.Global):
        names.declared_global.update(node.names)


def _visit_scope(node: ast.AST, outer: Names) -> list[ast.AST]:
    """Adds what the scope does to the names around it, and returns its parts that are evaluated there."""
    inner = Names()
    outside: list[ast.AST] = []
    for child in ast.iter_child_nodes(node):
        body = getattr(node, "body", None)
        if body is None or child is body or isinstance(child, ast.stmt):
            _visit(child, inner)
        else:
            outside.append(child)
    if isinstance(node, _COMPREHENSIONS):
        outside.append(node.generators[0].iter)
    if isinstance(node, _FUNCTIONS):
        inner.binds.update(part.arg for part in ast.iter_child_nodes(node.args) if isinstance(part, ast.arg))
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        outer.binds.add(node.name)
        outer.calls.update(map(root_name, node.decorator_list))
    # A class's names are not in scope in its methods, so they hide nothing.
    local = set() if isinstance(node, ast.ClassDef) else inner.binds - inner.declared_global
    changed = inner.changes | {root_name(c.func) for c in inner.commands if isinstance(c.func, ast.Attribute)}
    outer.reads |= inner.reads - local
    outer.binds_later |= inner.binds_later | (inner.binds & inner.declared_global)
    outer.changes_later |= (changed | inner.changes_later) - local
    if isinstance(node, _COMPREHENSIONS):
        outer.calls |= inner.calls - local
    return outside
