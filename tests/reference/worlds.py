"""The worlds of the bundled assignments."""

from reference.grids import Grid, Tile

WINDY = Grid(
    rows=("......", "..^^^.", "..^^^.", "..^^^.", "S.^^G."),
    legend={"^": Tile(push="up"), "G": Tile(exit_reward=10)},
    actions=("up", "right", "down", "left"),
    max_steps=30,
)

GRID_DQN = Grid(
    rows=("G....", ".....", ".....", ".....", "....G"),
    actions=("right", "left", "up", "down"),
    step_reward=-5,
)

CLIFF = Grid(
    rows=("SCCCCCCCCCCG", "............", "............", "............"),
    legend={"C": Tile(terminal=True, reward=-100)},
    actions=("up", "right", "down", "left"),
    step_reward=-1,
)


def stochastic(start=(0, 4), wind=False, p=1.0):
    return Grid(
        rows=(
            ".......#.G",
            ".###...#.B",
            ".#G#...#..",
            ".#.#.#.R..",
            "..B#B#.#..",
            "...#...#.#",
            "...#.....#",
            ".#...B####",
            ".#R..##G..",
            ".#.......B",
        ),
        legend={
            "G": Tile(terminal=True, reward=10),
            "B": Tile(reward=-6),
            "R": Tile(reward=-100, teleport="S"),
        },
        actions=("up", "down", "left", "right"),
        step_reward=-1,
        success=p,
        gust=0.4 if wind else 0.0,
        start=start,
        max_steps=100,
    )
