"""`arguments` blocks, which Octave ignores, as plain statements. Defaults apply; validators do not."""

from grader.runtimes.octave.outline import Function
from grader.runtimes.octave.tokens import Kind, Token, erase

_CONVERSIONS = frozenset({"double", "single", "logical", "char", "string"})


def expand_argument_blocks(tokens: list[Token], function: Function, out: list[str]) -> None:
    for opening, *declarations in function.argument_blocks:
        attributes = {tokens[i].text for i in opening}
        erase(out, opening)
        if not declarations:
            continue
        closing = declarations.pop()
        erase(out, closing)
        if attributes & {"Output", "Repeating"}:
            for declaration in declarations:
                erase(out, declaration)
            if "Repeating" in attributes and "varargin" not in function.variables:
                out[closing.start] = "bm_unsupported('repeating arguments');"
            continue
        options = [name for d in declarations if (name := _expand(tokens, d, out))]
        if options:
            name = options[0]
            out[opening.start] = f"{name} = struct();"
            classes = (f"'{tokens[d.start + 2].text}', '{c}'" for d in declarations if (c := _option_class(tokens, d)))
            out[closing.start] = f"{name} = bm_options({name}, varargin, struct({', '.join(classes)}));"
            for index in function.parameters:
                if tokens[index].text == name:
                    out[index] = "varargin"


def _expand(tokens: list[Token], declaration: range, out: list[str]) -> str | None:
    """Rewrites one line. If it declares a name-value option, gives the name of the options' struct."""
    start, stop = declaration.start, declaration.stop
    name, is_option = tokens[start].text, tokens[start + 1].text == "."
    equals = next((i for i in declaration if tokens[i].text == "=" and tokens[i].inside < 0), stop)
    if is_option:
        erase(out, range(start + 3 * (equals < stop), equals))
        out[stop - 1] += ";"
        return name
    erase(out, range(start, equals))
    if equals < stop:
        out[start] = f"if ~exist('{name}', 'var'), {name}"
        out[stop - 1] += "; end;"
    if conversion := _conversion(tokens, declaration):
        out[stop - 1] += f" {name} = {conversion}({name});"
    return None


def _conversion(tokens: list[Token], declaration: range) -> str | None:
    """The declared class, if a value is converted to it."""
    outer = (tokens[i] for i in declaration[1:] if tokens[i].inside < 0)
    first = next((token.text for token in outer if token.kind is Kind.NAME or token.text == "="), None)
    return first if first in _CONVERSIONS else None


def _option_class(tokens: list[Token], declaration: range) -> str | None:
    return _conversion(tokens, declaration) if tokens[declaration.start + 1].text == "." else None
