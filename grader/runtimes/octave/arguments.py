"""`arguments` blocks, which Octave ignores, as plain statements. Defaults apply; validators do not."""

from grader.runtimes.octave.outline import Function
from grader.runtimes.octave.tokens import Kind, Token

_CONVERSIONS = frozenset({"double", "single", "logical", "char", "string"})


def expand_argument_blocks(tokens: list[Token], function: Function, out: list[str]) -> None:
    for opening, *declarations in function.argument_blocks:
        attributes = {tokens[i].text for i in opening}
        _erase(out, opening)
        if not declarations:
            continue
        closing = declarations.pop()
        _erase(out, closing)
        if attributes & {"Output", "Repeating"}:
            for declaration in declarations:
                _erase(out, declaration)
            if "Repeating" in attributes and "varargin" not in function.variables:
                out[closing.start] = "bm_unsupported('repeating arguments');"
            continue
        options = [name for d in declarations if (name := _expand(tokens, d, out))]
        if options:
            name = options[0]
            out[opening.start] = f"{name} = struct();"
            out[closing.start] = f"{name} = bm_options({name}, varargin);"
            for index in function.parameters:
                if tokens[index].text == name:
                    out[index] = "varargin"


def _expand(tokens: list[Token], declaration: range, out: list[str]) -> str | None:
    """Rewrites one line. If it declares a name-value option, gives the name of the options' struct."""
    start, stop = declaration.start, declaration.stop
    name, is_option = tokens[start].text, tokens[start + 1].text == "."
    equals = next((i for i in declaration if tokens[i].text == "=" and tokens[i].inside < 0), stop)
    if is_option:
        _erase(out, range(start + 3 * (equals < stop), equals))
        out[stop - 1] += ";"
        return name
    classes = [t.text for t in tokens[start + 1 : equals] if t.kind is Kind.NAME and t.inside < 0]
    _erase(out, range(start, equals))
    if equals < stop:
        out[start] = f"if ~exist('{name}', 'var'), {name}"
        out[stop - 1] += "; end;"
    if classes and classes[0] in _CONVERSIONS:
        out[stop - 1] += f" {name} = {classes[0]}({name});"
    return None


def _erase(out: list[str], indices: range) -> None:
    for index in indices:
        out[index] = ""
