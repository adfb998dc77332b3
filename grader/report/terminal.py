"""Reports, exhibits and listings in a terminal. The students' client imports this, so it stays light."""

import textwrap
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment, Segments
from rich.text import Text

from grader.report import outline, text_grid
from grader.report.model import CheckResult, Report, RunLog
from grader.report.pictures import Exhibit, GridPicture, Picture, TablePicture
from grader.report.text import is_numeric, one_line, plain, shortened

PROSE_WIDTH = 110
WIDEST_PADDING = 100  # one huge cell overflows its column, and does not widen every row
OUTPUT_LINES = 10
TRACEBACK_LINES = 30
LOG_LINE_LENGTH = 400

_STYLES = {"passed": "green", "failed": "bold red", "skipped": "dim", "review": "yellow"}
_GAP = 4
_BODY = 11  # the column of a check's id, under which its detail hangs


def print_report(report: Report, *, console: Console | None = None, detail: bool = True) -> None:
    """Without `detail`, findings and runs are left out."""
    page = _Page(console)
    name = f"{report.submission}  {report.spec}" + (f"  report {report.id}" if report.id else "")
    page.line(page.text(one_line(name), "dim"))
    score = page.text(outline.headline(report), "bold")
    page.line(Text.assemble(score, page.text(one_line(f" {outline.caveat(report)}".rstrip()))))
    if report.practice:
        page.prose(outline.PRACTICE, style="yellow")
    page.prose(report.message)
    if report.score is not None:
        _checks(page, report.checks, detail)
    if detail:
        _runs(page, report.runs)
    page.show()


def print_exhibits(exhibits: Iterable[Exhibit], *, console: Console | None = None) -> None:
    page = _Page(console)
    for exhibit in exhibits:
        page.blank()
        page.line(page.heading(exhibit.title, exhibit.hidden))
        width = max((len(name) for name, _ in exhibit.facts), default=0)
        for name, value in exhibit.facts:
            page.labelled(name.ljust(width), value, 2)
        left_out = _pictures(page, exhibit.pictures, 2)
        page.labelled("In the HTML page only:", "; ".join(p.title for p in left_out), 2)
    page.show()


def print_table(
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    title: str = "",
    console: Console | None = None,
) -> None:
    """One line a row, however narrow the terminal, so that ids and tokens can be copied whole."""
    page = _Page(console)
    _table(page, title, header, rows, 0)
    page.show()


class _Page:
    """Lines on their way to a console. Users' text enters as Text, which is never read as markup."""

    def __init__(self, console: Console | None) -> None:
        self.console = console or Console()
        self.width = self.console.width if self.console.is_terminal else PROSE_WIDTH
        self.ascii_only = self.console.options.ascii_only
        self._encoding = self.console.encoding
        self._lines: list[Text] = []

    def encodable(self, text: str) -> str:
        return text.encode(self._encoding, "backslashreplace").decode(self._encoding)

    def text(self, safe: str, style: str = "") -> Text:
        return Text.assemble((self.encodable(safe), style))

    def heading(self, name: str, hidden: bool) -> Text:
        label = f" ({outline.HIDDEN})" if hidden else ""
        return Text.assemble(self.text(one_line(name), "bold"), (label, "magenta"))

    def line(self, text: Text, indent: int = 0) -> None:
        self._lines.append(Text.assemble(" " * indent, text))
        self._lines[-1].rstrip()

    def blank(self) -> None:
        if self._lines and self._lines[-1]:
            self._lines.append(Text())

    def prose(self, text: str, indent: int = 0, *, style: str = "", lead: Text | None = None) -> None:
        """Wraps at spaces, hanging after `lead`. Piped text is not wrapped, so that it can be searched."""
        hang = lead.cell_len if lead else 0
        lines = plain(text).expandtabs(4).splitlines()
        if self.console.is_terminal:
            width = max(min(self.width, PROSE_WIDTH) - indent - hang, 30)
            wrapper = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
            lines = [part for line in lines for part in wrapper.wrap(line)]
        if lead:
            self.line(Text.assemble(lead, self.text(lines.pop(0) if lines else "", style)), indent)
        for line in lines:
            self.line(self.text(line, style), indent + hang)

    def labelled(self, label: str, text: str, indent: int) -> None:
        if text:
            self.prose(text, indent, lead=self.text(f"{one_line(label)}  ", "dim"))

    def show(self) -> None:
        segments = (part for line in self._lines for part in (*line.render(self.console), Segment.line()))
        self.console.print(Segments(segments), crop=False)


def _checks(page: _Page, checks: Sequence[CheckResult], detail: bool) -> None:
    id_width = max((len(check.id) for check in checks), default=0)
    points_width = max((len(outline.points(check)) for check in checks), default=0)
    page.blank()
    for check in checks:
        lead = Text.assemble(
            (f"{check.status:<{_BODY - 2}}", _STYLES[check.status]),
            page.text(f"{one_line(check.id):<{id_width}}  {outline.points(check):>{points_width}}  ", "bold"),
        )
        if check.status == "passed":
            page.prose(check.message or check.title, 2, style="dim", lead=lead)
            continue
        page.prose(check.title, 2, lead=lead)
        page.prose(check.message, _BODY)
        page.labelled("Try", check.hint, _BODY)
        if detail:
            for group in outline.finding_groups(check):
                _finding(page, group, check)
            page.blank()


def _finding(page: _Page, group: outline.FindingGroup, check: CheckResult) -> None:
    heading = page.heading(group.subjects, group.hidden)
    if group.status != check.status:
        heading.append(f"  {group.status}", _STYLES[group.status])
    page.line(heading, _BODY)
    if group.status == "passed":
        return
    indent = _BODY + 2
    page.prose(group.message, indent)
    for case in group.cases:
        if len(group.cases) > 1:
            page.labelled("On      ", case.subjects, indent)
        page.labelled("Expected", case.expected, indent)
        page.labelled("Found   ", case.found, indent)
    page.labelled("Try     ", group.hint, indent)
    # One instance's pictures make the point; the HTML page has them all.
    for subjects, pictures in [drawn for case in group.cases for drawn in case.pictures][:1]:
        _pictures(page, pictures, indent, "" if subjects == group.subjects else f" ({subjects})")


def _runs(page: _Page, runs: Sequence[RunLog]) -> None:
    stopped = (run for run in runs if run.ending != "returned")
    for alike in outline.grouped(stopped, lambda run: (run.hidden, run.ending, run.traceback, run.output)):
        run = alike[0]
        page.blank()
        names = ", ".join(map(outline.run_name, alike))
        page.line(page.heading(f"{names}: {outline.ending(run)}", run.hidden), 2)
        _log(page, "Traceback", run.traceback, TRACEBACK_LINES)
        _log(page, "Output", run.output, OUTPUT_LINES)


def _log(page: _Page, name: str, text: str, most: int) -> None:
    lines = plain(text).rstrip().splitlines()
    if lines:
        page.line(page.text(name if len(lines) <= most else f"{name}, the last {most} lines", "dim"), 4)
    for line in lines[-most:]:
        shown = page.text(shortened(line.expandtabs(4), LOG_LINE_LENGTH))
        page.line(Text.assemble(("| ", "dim"), shown), 4)


def _pictures(page: _Page, pictures: Sequence[Picture], indent: int, suffix: str = "") -> list[Picture]:
    """Prints those that text can show, and returns the rest."""
    grids = [p for p in pictures if isinstance(p, GridPicture) and text_grid.fits_as_text(p)]
    tables = [p for p in pictures if isinstance(p, TablePicture)]
    blocks = [
        [
            page.text(one_line(grid.title + suffix), "italic"),
            *text_grid.grid_lines(grid, ascii_only=page.ascii_only),
        ]
        for grid in grids
    ]
    _side_by_side(page, blocks, indent)
    keys = dict.fromkeys(key for grid in grids for key in text_grid.legend(grid))
    page.prose("   ".join(keys), indent, style="dim")
    for table in tables:
        page.blank()
        _table(page, table.title + suffix, table.header, table.rows, indent)
    if grids or tables:
        page.blank()
    return [picture for picture in pictures if picture not in (*grids, *tables)]


def _side_by_side(page: _Page, blocks: list[list[Text]], indent: int) -> None:
    shelves: list[list[list[Text]]] = []
    room = 0
    for block in blocks:
        width = max(line.cell_len for line in block)
        if width > room:
            shelves.append([])
            room = page.width - indent
        shelves[-1].append(block)
        room -= width + _GAP
    for shelf in shelves:
        widths = [max(line.cell_len for line in block) + _GAP for block in shelf]
        page.blank()
        for parts in zip_longest(*shelf, fillvalue=Text()):
            padded = (part + " " * (width - part.cell_len) for part, width in zip(parts, widths, strict=True))
            page.line(Text().join(padded), indent)


def _table(page: _Page, title: str, header: Sequence[str], rows: Iterable[Sequence[object]], indent: int) -> None:
    cells = [[page.encodable(one_line("" if c is None else str(c))) for c in row] for row in (header, *rows)]
    columns = [_padded(list(column)) for column in zip_longest(*cells, fillvalue="")]
    if title:
        page.line(page.text(one_line(title), "italic"), indent)
    for index, row in enumerate(zip(*columns, strict=True)):
        page.line(page.text("  ".join(row), "" if index else "bold"), indent)


def _padded(column: list[str]) -> list[str]:
    lengths = [cell_len(cell) for cell in column]
    width = max((length for length in lengths if length <= WIDEST_PADDING), default=0)
    gaps = [" " * (width - length) for length in lengths]
    right = is_numeric(column[1:])
    return [gap + cell if right else cell + gap for cell, gap in zip(column, gaps, strict=True)]
