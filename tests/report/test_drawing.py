from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import matplotlib.style
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.report.drawing import to_svg
from grader.report.drawing.common import STYLE
from grader.report.drawing.curves import draw_curves
from grader.report.drawing.grid import draw_grid
from grader.report.drawing.sketch import draw_sketch
from grader.report.pictures import Arrow, Curve, CurvePicture, GridPicture, Sketch, Stroke
from tests.report.examples import CURVES, HEAT, PIXEL, SKETCH, TABLE, saying

pytestmark = pytest.mark.filterwarnings("error")

numbers = st.sampled_from([0, 1, -1.7e308, 1.7e308, 5e-324, 1e15, 1e15 - 1]) | st.floats(-1e30, 1e30)
series = st.lists(numbers, max_size=4)
limits = st.none() | st.tuples(numbers, numbers)
strokes = st.builds(
    Stroke,
    shape=st.sampled_from(["line", "points", "polygon", "arrows", "text", "image"]),
    **dict.fromkeys(["x", "y", "dx", "dy"], series),
    values=st.lists(series, max_size=3),
    text=st.text(max_size=5),
    marker=st.sampled_from(["", "^", "*", "p", "+", "$x^$"]),
)
cells = st.tuples(*[st.integers(-1, 3) | st.just(10**30)] * 2)
pictures = st.one_of(
    st.builds(Sketch, strokes=st.lists(strokes, max_size=8), x_limits=limits, y_limits=limits),
    st.builds(
        CurvePicture,
        curves=st.lists(st.builds(Curve, x=series, y=series, low=series, high=series), max_size=3),
    ),
    st.builds(
        GridPicture,
        rows=st.lists(st.text(max_size=3), max_size=3),
        path=st.lists(cells, max_size=4),
        wrong=st.lists(cells, max_size=2),
        arrows=st.lists(st.builds(Arrow, cell=cells), max_size=3),
        heat=st.lists(st.lists(st.none() | numbers, max_size=4), max_size=4),
    ),
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(pictures)
def test_any_picture_gives_a_small_well_formed_svg(picture):
    svg = to_svg(picture)
    assert ElementTree.fromstring(svg).tag.endswith("svg")
    assert len(svg) < 200_000


def test_threads_draw_the_same_as_one():
    examples = [CURVES, HEAT, SKETCH, TABLE, PIXEL]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(to_svg, examples * 2)) == [to_svg(picture) for picture in examples] * 2


def test_text_is_neither_mathematics_nor_markup():
    text = "_$\\bad{$ <b>&李"
    for picture in saying(text + "\x00")[1][0].pictures:
        drawn = ElementTree.fromstring(to_svg(picture)).iterfind(".//{*}text")
        assert any(text + "\\x00" in element.text for element in drawn)


def test_the_number_of_artists_does_not_grow_with_the_picture():
    def artists(size):
        places = [(r, c) for r in range(size) for c in range(size)]
        arrows = [Arrow(cell=place, direction="up") for place in places]
        grid = GridPicture(title="", rows=["^" * size] * size, path=places, arrows=arrows, wrong=places)
        sketch = Sketch(strokes=[Stroke(shape="points", x=[c], y=[r], marker=">") for r, c in places])
        return [len(figure.axes[0].get_children()) for figure in (draw_grid(grid), draw_sketch(sketch))]

    assert artists(40) == artists(2)


def test_an_arrow_is_drawn_in_its_cell_and_points_its_way():
    picture = GridPicture(title="", rows=["...", "..."], arrows=[Arrow(cell=(1, 2), direction="up")])
    stamp = draw_grid(picture).axes[0].collections[-1]
    on_screen = stamp.get_transform().transform(stamp.get_paths()[0].vertices)
    assert stamp.get_offsets().tolist() == [[2, 1]]
    assert on_screen[on_screen[:, 1].argmax(), 0] == pytest.approx(0)  # its tip is on top


@pytest.mark.parametrize("names", [["short"], ["mean of 40 runs, " * 9], ["W" * 70], ["W" * 32] * 2, ["n" * 25] * 5])
def test_a_legend_is_whole_and_lies_above_the_axes(names):
    curves = [Curve(label=name, x=(0, 1), y=(0, 1)) for name in names]
    with matplotlib.style.context(["default", STYLE]):
        figure = draw_curves(CurvePicture(title="", x_label="", y_label="", curves=curves))
        box = figure.legends[0].get_window_extent()
    assert box.x1 <= figure.bbox.x1 and figure.axes[0].bbox.y1 <= box.y0 and box.y1 <= figure.bbox.y1
    assert ["".join(text.get_text().split()) for text in figure.legends[0].texts] == ["".join(n.split()) for n in names]


def test_a_sketch_says_when_it_is_thinned():
    stroke = Stroke(shape="line", x=range(10_000), y=range(10_000))
    assert "Too large" in to_svg(Sketch(strokes=[stroke] * 5))
    assert "Too large" not in to_svg(Sketch(strokes=[stroke]))


def test_a_wall_neither_takes_a_heat_colour_nor_sets_the_scale():
    heat = draw_grid(GridPicture(title="", rows=["#.."], heat=[[0, 5, 7]])).axes[0].images[-1]
    assert heat.get_array().mask.tolist() == [[True, False, False]]
    assert heat.get_clim() == (5, 7)
