"""Reports and exhibits as self-contained pages, made of macros that other pages can embed."""

import base64
from collections.abc import Callable, Iterable
from functools import cache
from itertools import zip_longest

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from grader.report import outline
from grader.report.model import Report
from grader.report.pictures import CurvePicture, Exhibit, GridPicture, Image, Picture, TablePicture
from grader.report.text import counted, is_numeric, plain, shortened


def report_page(report: Report) -> str:
    return environment().get_template("report_page.html").render(report=report, picture_url=_data_uris())


def exhibits_page(title: str, exhibits: Iterable[Exhibit]) -> str:
    template = environment().get_template("exhibits_page.html")
    return template.render(title=title, exhibits=list(exhibits), picture_url=_data_uris())


@cache
def environment(*packages: str) -> Environment:
    """Finds templates in each package's `templates` folder, and then the report's own.

    `report_macros.html` has `report_body(report, picture_url)` and `exhibit_list(exhibits, picture_url)`,
    which `report.css` styles. `picture_url(picture)` gives the address of `drawing.to_svg(picture)`.
    """
    jinja = Environment(
        loader=ChoiceLoader([PackageLoader(package) for package in (*packages, "grader.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_harmless,
    )
    jinja.globals.update(outline=outline, counted=counted, alt_text=_alt_text, numeric_columns=_numeric_columns)
    return jinja


def _harmless(value: object) -> object:
    """Escaping for HTML leaves bidi overrides and control characters at work."""
    return plain(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _data_uris() -> Callable[[Picture], str]:
    @cache
    def data_uri(picture: Picture) -> str:
        if isinstance(picture, Image):
            return f"data:image/png;base64,{picture.png_base64}"
        # Matplotlib is slow to load, and many pages have nothing to draw.
        from grader.report.drawing import to_svg

        return f"data:image/svg+xml;base64,{base64.b64encode(to_svg(picture).encode()).decode()}"

    return data_uri


def _numeric_columns(table: TablePicture) -> list[int]:
    columns = zip_longest(*table.rows, fillvalue="")
    return [index for index, column in enumerate(columns) if is_numeric(list(column))]


def _alt_text(picture: Picture) -> str:
    if isinstance(picture, GridPicture):
        parts = [f"a grid of {len(picture.rows)} by {max(map(len, picture.rows), default=0)} cells"]
        if picture.path:
            parts.append(f"a path of {len(picture.path)} cells from {picture.path[0]} to {picture.path[-1]}")
        if picture.arrows:
            parts.append("a policy's arrows")
        if picture.heat:
            parts.append(f"a heatmap of {picture.heat_label or 'values'}")
        if picture.wrong:
            parts.append(f"marked as wrong: {shortened(', '.join(map(str, picture.wrong)), 200)}")
    elif isinstance(picture, CurvePicture):
        parts = [f"{picture.y_label} against {picture.x_label}", *(curve.label for curve in picture.curves)]
    else:
        parts = ["a figure that the program drew"]
    return f"{picture.title or 'Untitled'}: {'; '.join(parts)}"
