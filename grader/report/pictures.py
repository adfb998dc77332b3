"""Pictures as data. They are stored with a report and drawn only when someone looks."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Cell = tuple[int, int]  # (row, column), row 0 on top
Direction = Literal["up", "right", "down", "left"]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Arrow(Frozen):
    cell: Cell
    direction: Direction


class GridPicture(Frozen):
    """A grid world with any of a path, a policy and a heatmap on it."""

    kind: Literal["grid"] = "grid"
    title: str
    rows: tuple[str, ...]  # one symbol a cell: "." is plain, "#" a wall, and any other is shown as it is
    path: tuple[Cell, ...] = ()  # may jump and revisit cells
    arrows: tuple[Arrow, ...] = ()  # tied actions give a cell several
    wrong: tuple[Cell, ...] = ()
    heat: tuple[tuple[float | None, ...], ...] = ()  # by row and column
    heat_label: str = ""


class Curve(Frozen):
    label: str
    x: tuple[float, ...]
    y: tuple[float, ...]
    low: tuple[float, ...] = ()  # with `high`, a band around the line
    high: tuple[float, ...] = ()


class CurvePicture(Frozen):
    kind: Literal["curves"] = "curves"
    title: str
    x_label: str
    y_label: str
    curves: tuple[Curve, ...]


class TablePicture(Frozen):
    kind: Literal["table"] = "table"
    title: str
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


Coordinates = Annotated[tuple[float, ...], Field(max_length=10_000)]


class Stroke(Frozen):
    """One thing that a student's program drew. All of it is untrusted."""

    shape: Literal["line", "points", "polygon", "arrows", "text", "image"]
    x: Coordinates = ()
    y: Coordinates = ()
    dx: Coordinates = ()  # of arrows
    dy: Coordinates = ()
    values: Annotated[tuple[Coordinates, ...], Field(max_length=200)] = ()  # of an image, by row
    text: Annotated[str, Field(max_length=500)] = ""
    marker: Annotated[str, Field(max_length=20)] = ""  # MATLAB's symbols: ^ > v < o * p and so on
    colour: Annotated[str, Field(pattern="^(#[0-9a-f]{6})?$")] = ""


class Sketch(Frozen):
    """One pair of axes as a program drew it, recorded where no real graphics run."""

    kind: Literal["sketch"] = "sketch"
    title: Annotated[str, Field(max_length=1000)] = ""
    x_label: Annotated[str, Field(max_length=500)] = ""
    y_label: Annotated[str, Field(max_length=500)] = ""
    y_down: bool = False
    x_limits: tuple[float, float] | None = None
    y_limits: tuple[float, float] | None = None
    strokes: Annotated[tuple[Stroke, ...], Field(max_length=2000)] = ()


class Image(Frozen):
    """A figure that a student's program rendered itself. Only a browser ever decodes it."""

    kind: Literal["image"] = "image"
    title: Annotated[str, Field(max_length=1000)] = ""
    png_base64: Annotated[str, Field(max_length=1_000_000, pattern="^iVBORw0KGgo[A-Za-z0-9+/]*=*$")]


Drawing = Annotated[Sketch | Image, Field(discriminator="kind")]
Picture = Annotated[GridPicture | CurvePicture | TablePicture | Sketch | Image, Field(discriminator="kind")]


class Exhibit(Frozen):
    """A titled part of a spec's ground truth, as `spec solve` prints it and a TA sees it."""

    title: str
    hidden: bool = False
    facts: tuple[tuple[str, str], ...] = ()  # (name, value)
    pictures: tuple[Picture, ...] = ()
