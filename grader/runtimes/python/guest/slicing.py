"""Choosing the top-level statements that a function depends on. Training, plots and unused imports drop out."""

import ast
import copy
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .names import Names, names_of, root_name

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_ASSIGNMENTS = (ast.Assign, ast.AnnAssign)
_SETTINGS = re.compile(
    r"sys\.path\.\w+|(os\.)?(chdir|makedirs|mkdir)|.*\.(mkdir|set_default_\w+|seterr|setrecursionlimit)"
    r"|warnings\.\w+filter|warnings\.filterwarnings"
)
_CHANGE_THEIR_ARGUMENT = {"shuffle", "fill_diagonal", "copyto", "put", "setattr", "heapify", "heappush"}
_CLEAN_UP = {"close", "shutdown", "terminate", "stop", "finish", "cleanup", "release", "quit"}
_LOOK_NAMES_UP = {"globals", "eval", "exec", "vars"}


@dataclass
class Statement:
    node: ast.stmt
    filename: str
    names: Names
    in_main_block: bool
    may_train: bool = False  # it gives a value that is needed and has no other source, so it must finish

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, _IMPORTS)

    @property
    def is_constant(self) -> bool:
        return isinstance(self.node, _ASSIGNMENTS) and not self.names.calls


def statements_of(nodes: Iterable[ast.stmt], filename: str, in_main_block: bool = False) -> Iterator[Statement]:
    for node in nodes:
        if isinstance(node, ast.If) and _is_main_guard(node.test):
            yield from statements_of(node.body, filename, in_main_block=True)
            yield from statements_of(node.orelse, filename, in_main_block)
        elif isinstance(node, _IMPORTS) and len(node.names) > 1:
            # One by one, so that a name that is missing and not needed takes no other with it.
            for alias in node.names:
                single = copy.copy(node)
                single.names = [alias]
                yield Statement(single, filename, names_of(single), in_main_block)
        elif not (isinstance(node, ast.Delete) and all(isinstance(target, ast.Name) for target in node.targets)):
            yield Statement(node, filename, names_of(node), in_main_block)


def needed_for(wanted: Iterable[str], statements: list[Statement]) -> list[Statement]:
    """In their order. The main block counts only for names that nothing outside it sets."""
    set_outside = {name for s in statements if not s.in_main_block for name in s.names.binds}
    imported = {name for s in statements if s.is_import for name in s.names.binds}
    definitions: dict[str, list[Names]] = defaultdict(list)
    for statement in statements:
        if isinstance(statement.node, _DEFINITIONS):
            definitions[statement.node.name].append(statement.names)

    providers: dict[str, list[int]] = defaultdict(list)
    for index, statement in enumerate(statements):
        names = statement.names
        for name in names.binds | _changed_by(names, definitions, imported):
            if not statement.in_main_block or name not in set_outside:
                providers[name].append(index)

    kept: set[int] = set()
    needed: set[str] = set()
    waiting = [index for name in wanted for index in providers[name]]
    waiting += [index for index, statement in enumerate(statements) if _is_always_kept(statement)]
    needed.update(wanted)
    while waiting:
        if (index := waiting.pop()) in kept:
            continue
        kept.add(index)
        reads = statements[index].names.reads
        if reads & _LOOK_NAMES_UP:
            reads = reads | set(definitions) | {n for s in statements if s.is_constant for n in s.names.binds}
        waiting += [provider for name in reads - needed for provider in providers[name]]
        needed |= reads

    chosen = [statements[index] for index in sorted(kept)]
    has_source = set(definitions) | {name for s in chosen for name in s.names.binds_later}
    read_by_functions = {name for s in chosen if isinstance(s.node, _DEFINITIONS) for name in s.names.reads}
    for statement in chosen:
        if isinstance(statement.node, _ASSIGNMENTS):
            statement.may_train = bool(statement.names.binds & read_by_functions - has_source)
            has_source |= statement.names.binds
    return chosen


def _changed_by(names: Names, definitions: dict[str, list[Names]], imported: set[str]) -> set[str]:
    """The names whose values a statement may alter, itself or through the student's functions that it calls."""
    through_calls: set[str] = set()
    for call in names.commands:
        # A script closes its log when it is done with the function, which here has yet to be called.
        if isinstance(call.func, ast.Attribute) and call.func.attr not in _CLEAN_UP:
            through_calls.add(root_name(call.func))
        called = call.func.attr if isinstance(call.func, ast.Attribute) else root_name(call.func)
        if called in _CHANGE_THEIR_ARGUMENT or called in definitions:
            through_calls.update(map(root_name, call.args))
    seen: set[str] = set()
    waiting = list(names.calls)
    while waiting:
        if (name := waiting.pop()) not in seen:
            seen.add(name)
            for definition in definitions.get(name, ()):
                through_calls |= definition.binds_later | definition.changes_later
                waiting += definition.reads
    # `plt.plot(rewards)` and `compare(sarsa)` change nothing that a function depends on.
    return names.changes | (through_calls - imported - set(definitions))


def _is_always_kept(statement: Statement) -> bool:
    if statement.is_import:
        return "*" in statement.names.binds or getattr(statement.node, "module", "") == "__future__"
    simple = isinstance(statement.node, ast.Expr | ast.If) and not statement.in_main_block
    commands = statement.names.commands
    return simple and bool(commands) and all(_SETTINGS.fullmatch(ast.unparse(call.func)) for call in commands)


def _is_main_guard(test: ast.expr) -> bool:
    if not isinstance(test, ast.Compare) or not isinstance(test.ops[0], ast.Eq):
        return False
    return {ast.unparse(test.left), ast.unparse(test.comparators[0])} == {"__name__", "'__main__'"}


def names_taken_from_modules(statements: list[Statement]) -> set[str]:
    """What this code may ask of the modules that it imports."""
    nodes = [node for statement in statements for node in ast.walk(statement.node)]
    aliases = [node for node in nodes if isinstance(node, ast.alias)]
    imported = {alias.asname or alias.name.partition(".")[0] for alias in aliases}
    taken = {alias.name for alias in aliases}
    taken |= {node.attr for node in nodes if isinstance(node, ast.Attribute) and root_name(node) in imported}
    if "*" in taken:
        taken.update(*(statement.names.reads for statement in statements))
    return taken
