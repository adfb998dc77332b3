"""A class of distinct solutions to benchmarks/value-iteration: three styles, and a bug in one of five."""

import random
import zipfile
from pathlib import Path

SPEC = Path(__file__).with_name("value-iteration")

_STYLES = (
    """
    {q} = np.zeros_like(R)
    while True:
        old, {q} = {q}, R + {gamma} * P @ {q}.{best}(axis=1)
        if np.abs({q} - old).max() < {theta}:
            return {q}
""",
    """
    {v} = np.zeros(len(R))
    for sweep in range(1000):
        {q} = R + {gamma} * np.einsum("sat,t->sa", P, {v})
        change = np.max(np.abs({q}.{best}(axis=1) - {v}))
        {v} = {q}.{best}(axis=1)
        if change < {theta}:
            break
    return {q}
""",
    """
    {v} = np.zeros(len(R))
    change = 1
    while change > {theta}:
        change = 0
        for state in range(len(R)):
            value = {best}(R[state] + {gamma} * P[state].dot({v}))
            change = max(change, abs(value - {v}[state]))
            {v}[state] = value
    return R + {gamma} * P.dot({v})
""",
)
_BUGS = ({"best": "min"}, {"gamma": "0.9"}, {"theta": "2.0"})


def solution(number: int) -> str:
    rng = random.Random(number)
    words = {
        "q": rng.choice(["q", "Q", "q_table", "action_values"]),
        "v": rng.choice(["v", "V", "values", "utility"]),
        "theta": f"{rng.uniform(1, 9):.3f}e-{rng.randint(4, 6)}",
        "gamma": "gamma",
        "best": "max",
    }
    if number % 5 == 4:
        words |= rng.choice(_BUGS)
    body = _STYLES[number % len(_STYLES)].format(**words)
    return f"# Student {number:04}\nimport numpy as np\n\n\ndef value_iteration(P, R, gamma):{body}"


def write_class(folder: Path, size: int) -> list[Path]:
    """One zip a student."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"student{number:04}.zip" for number in range(size)]
    for number, path in enumerate(paths):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("solution.py", solution(number))
    return paths
