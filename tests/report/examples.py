"""Reports like those that the bundled specs give."""

import math

from grader.report.model import CheckResult, Finding, Report, RunLog
from grader.report.pictures import (
    Arrow,
    Curve,
    CurvePicture,
    Exhibit,
    GridPicture,
    Image,
    Sketch,
    Stroke,
    TablePicture,
)

OPEN = ("S" + "." * 9, *["." * 10] * 8, "." * 9 + "G")
CLIFF = ("S" + "C" * 10 + "G", *["." * 12] * 3)
BEST = (1, 11, 21, 22, 23, 24, 25, 26, 27, 37, 47, 57, 67, 77, 87, 88, 89, 90, 100)
TAKEN = (1, 2, 3, 13, 14, 24, 34, 35, 57, 67, 68, 69, 79, 89, 99, 100)


def path_picture(title, states, wrong=()):
    path = tuple(((state - 1) % 10, (state - 1) // 10) for state in states)
    return GridPicture(title=title, rows=OPEN, path=path, wrong=wrong)


def policy_picture(title, wrong=()):
    arrows = [Arrow(cell=(0, 0), direction="down")]
    for row in (1, 2, 3):
        for column in range(12):
            best = ["up"] * (row > 1 or column == 11) + ["right"] * (column < 11)
            chosen = ["left"] if (row, column) in wrong else best[-1:] if wrong else best
            arrows += [Arrow(cell=(row, column), direction=direction) for direction in chosen]
    path = () if wrong else ((0, 0), *((1, column) for column in range(12)), (0, 11))
    return GridPicture(title=title, rows=CLIFF, arrows=arrows, wrong=wrong, path=path)


HEAT = GridPicture(
    title="Your greatest Q in each state",
    rows=CLIFF,
    heat=[[None if r == 0 and c else c - r - 11.0 for c in range(12)] for r in range(4)],
    heat_label="max Q",
)
EPISODES = range(0, 500, 5)
MEAN = [-22 - 80 * math.exp(-episode / 60) for episode in EPISODES]
CURVES = CurvePicture(
    title="Return an episode",
    x_label="Episode",
    y_label="Return",
    curves=[
        Curve(label="Reference", x=EPISODES, y=MEAN, low=[y - 11 for y in MEAN], high=[y + 7 for y in MEAN]),
        Curve(label="Yours", x=EPISODES, y=[y - i / 5 + 4 * math.sin(i * i) for i, y in enumerate(MEAN)]),
    ],
)
TABLE = TablePicture(
    title="Runs that reach the goal",
    header=("Schedule", "gamma 0.5", "gamma 0.9"),
    rows=[("1/k", "0", "0"), ("100/(100+k)", "0", "10"), ("(1+5 log k)/k", "0", "9")],
)
PIXEL = Image(png_base64="iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==")
SKETCH = Sketch(
    title="Optimal policy, total reward 10981",
    y_down=True,
    x_limits=(0, 10),
    y_limits=(0, 10),
    strokes=[
        *(
            Stroke(shape="points", x=[c + 0.5], y=[r + 0.5], marker=">v"[(r * c) % 3 % 2], colour="#0000ff")
            for r in range(10)
            for c in range(10)
        ),
        Stroke(shape="line", x=[0.5, 2.5, 2.5, 9.5], y=[0.5, 0.5, 6.5, 6.5], colour="#ff0000"),
        Stroke(shape="text", x=[5], y=[5], text="cost in $ and $x^$"),
    ],
)


def check(name, status, score, max_score, message, **rest):
    return CheckResult(id=name, kind="path", status=status, score=score, max_score=max_score, message=message, **rest)


def graded(*checks, **rest):
    fields = {"submission": "A0123456X.zip", "spec": "cliff-walking", "status": "graded", "max_score": 100}
    return Report(checks=checks, **fields | rest)


JUMP = Finding(
    subject="practice-1",
    status="failed",
    message="The path jumps from state 35 to state 57.",
    expected="each state next to the one before",
    found="35, then 57, at step 8",
    hint="Record every state that the agent visits.",
    pictures=[path_picture("Your path", TAKEN, [(6, 5)]), path_picture("The optimal path", BEST)],
)
POLICY = Finding(
    subject="cliff",
    status="failed",
    message="The greedy policy is wrong in 3 states.",
    expected="a return of -13",
    found="a policy that never reaches the goal",
    pictures=[
        policy_picture("Your policy", [(1, 4), (2, 7), (3, 2)]),
        policy_picture("The optimal policy"),
        CURVES,
        HEAT,
    ],
)
MIXED = graded(
    check("files", "passed", 10, 10, "Every required file is there.", title="What was handed in"),
    check(
        "path",
        "failed",
        0,
        10,
        "The path is not a walk on the grid.",
        title="A valid path",
        findings=[JUMP, JUMP.model_copy(update={"subject": "hidden-1", "hidden": True, "pictures": ()})],
    ),
    check("q-rule", "passed", 20, 20, "q_learning() follows the rule.", title="The Q-learning update"),
    check(
        "policy",
        "failed",
        7.5,
        20,
        "sarsa() bootstraps from the best next action, which is Q-learning.",
        title="The learned policy",
        hint="Use the action that you take next.",
        findings=[POLICY],
    ),
    check("runtime", "skipped", 0, 5, "It needs a valid path.", title="Speed"),
    check(
        "table",
        "review",
        0,
        35,
        "A TA compares your table with the reference's.",
        title="The written report",
        findings=[Finding(subject="report.pdf", status="review", message="", pictures=[TABLE])],
    ),
    id="r7k2m9",
    language="python",
    runs=[
        RunLog(
            run="task2",
            instance="practice-1",
            hidden=False,
            ending="returned",
            cpu_seconds=1.2,
            output="Total reward: 10981\n",
            drawings=[SKETCH],
        ),
        RunLog(
            run="sarsa",
            instance="probe",
            hidden=True,
            ending="raised",
            cpu_seconds=0.04,
            output="".join(f"episode {n}\n" for n in range(14)),
            traceback='  File "solution.py", line 12, in sarsa\n    Q[s, a] += step\nIndexError: index 4',
        ),
    ],
)


def saying(text):
    """A report and exhibits with `text` in every field that holds text."""

    def fill(*names):
        return dict.fromkeys(names, text)

    stroke = Stroke(shape="text", x=[0], y=[0], text=text, marker=text[:20])
    sketch = Sketch(strokes=(stroke,), **fill("title", "x_label", "y_label"))
    pictures = [
        GridPicture(rows=[text[0] + "."], heat=[[1, 2]], path=[(0, 1)], **fill("title", "heat_label")),
        CurvePicture(curves=[Curve(label=text, x=[0], y=[1])], **fill("title", "x_label", "y_label")),
        TablePicture(title=text, header=[text], rows=[[text]]),
        sketch,
    ]
    finding = Finding(status="failed", pictures=pictures, **fill("subject", "message", "expected", "found"))
    findings = [
        finding,
        finding.model_copy(update={"message": f"{text}.", "hint": f"{text}.", "pictures": ()}),
    ]
    result = CheckResult(
        status="failed",
        score=0,
        max_score=1,
        findings=findings,
        **fill("id", "kind", "title", "message", "hint"),
    )
    run = RunLog(
        hidden=False,
        cpu_seconds=0,
        drawings=[sketch],
        **fill("run", "instance", "ending", "output", "traceback"),
    )
    report = graded(result, runs=[run], **fill("id", "submission", "spec", "message", "language"))
    return report, [Exhibit(title=text, facts=[(text, text)], pictures=pictures)]
