"""Tables of tuned settings, and what the reference learner achieves with them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice, product
from statistics import median

from grader.declaration import DistantFieldError, FieldError
from grader.fingerprint import fingerprint
from grader.intake.tables import Row, TableError, fold, read_table
from grader.runs.learner import LearnerRun, Strategy
from grader.runs.truth import Truth
from grader.worlds.base import Instance
from grader.worlds.grid import Columns, GridWorld
from reference.solvers import evaluate_horizon, optimal_horizon
from reference.statistics import usually_succeeds

_HORIZON_WITHOUT_CAP = 1000
_RUNS_A_FORM = 5
_STRATEGIES: dict[str, Strategy] = {
    **dict.fromkeys(("epsilongreedy", "egreedy", "epsgreedy", "epsilon", "eps", "εgreedy"), "epsilon_greedy"),
    **dict.fromkeys(("softmax", "boltzmann"), "softmax"),
}
_SPELLINGS = {
    "algorithm": ("algo", "method"),
    "exploration": ("strategy", "policy"),
    "alpha": ("learning rate", "lr"),
    "gamma": ("discount",),
    "epsilon": ("eps",),
    "temperature": ("tau", "temp"),
}


@dataclass(frozen=True, eq=False)
class Configuration:
    run: LearnerRun
    columns: Columns
    strategy: Strategy
    instance: Instance

    @property
    def label(self) -> str:
        values = (f"{name} {str(v).lower() if isinstance(v, bool) else f'{v:g}'}" for name, v in self.columns.items())
        return ", ".join((*values, self.strategy.replace("_", "-")))

    @property
    def horizon(self) -> int:
        return self.instance.world.max_steps or _HORIZON_WITHOUT_CAP

    @cached_property
    def optimum(self) -> float:
        mdp = self.instance.world.mdp
        return float(mdp.start @ optimal_horizon(mdp, self.horizon))


@dataclass(frozen=True)
class Tuning:
    alpha: float
    gamma: float
    epsilon: float
    temperature: float | None

    def __str__(self) -> str:
        exploration = f"temperature {self.temperature:g}" if self.temperature else f"epsilon {self.epsilon:g}"
        return f"alpha {self.alpha:g}, gamma {self.gamma:g}, {exploration}"


def configurations_of(truth: Truth, run_name: str) -> list[Configuration]:
    def build() -> list[Configuration]:
        run = truth.run(run_name, LearnerRun)
        declared = truth.worlds[run.world[0]]
        public = truth.instances(run_name, hidden=False)[0]
        try:
            worlds = list(declared.varied()) if isinstance(declared, GridWorld) else [({}, public.world)]
        except FieldError as error:
            raise DistantFieldError(str(error), "worlds", run.world[0], *error.place) from None
        instances = [(columns, Instance(public.name, world, hidden=False)) for columns, world in worlds]
        return [Configuration(run, columns, strategy, i) for columns, i in instances for strategy in run.strategies]

    return truth.once(("configurations", run_name), build)


def read_tunings(
    content: bytes, run: LearnerRun, configurations: list[Configuration]
) -> dict[Configuration, Tuning | str]:
    """For each configuration its settings, or why it has none. A fault in one row spoils no other."""
    own_columns = dict.fromkeys(configurations[0].columns, ())
    required = ["algorithm", *own_columns, "alpha", "gamma", *["exploration"] * (len(run.strategies) > 1)]
    tunings: dict[Configuration, Tuning | str] = {}
    unplaced = ""
    for row in read_table(content, {**_SPELLINGS, **own_columns}, required).rows:
        if fold(row.text("algorithm")) not in (fold(run.function), fold(run.rule)):
            continue
        try:
            configuration = _configuration_of(row, configurations)
        except TableError as error:
            unplaced = unplaced or f" ({error})"
            continue
        if configuration is not None:
            tuning = _tuning_in(row, configuration.strategy)
            if tunings.setdefault(configuration, tuning) != tuning:
                tunings[configuration] = f"line {row.line} gives it a second time, with other values"
    return {configuration: tunings.get(configuration, f"no row{unplaced}") for configuration in configurations}


def _configuration_of(row: Row, configurations: list[Configuration]) -> Configuration | None:
    strategy = _STRATEGIES.get(fold(row.text("exploration")) or "epsilon")
    if strategy is None:
        raise row.error("exploration", "is not a strategy. Write epsilon_greedy or softmax")
    columns = configurations[0].columns
    given = {name: row.flag(name) if isinstance(value, bool) else row.number(name) for name, value in columns.items()}
    return next((c for c in configurations if c.strategy == strategy and c.columns == given), None)


def _tuning_in(row: Row, strategy: Strategy) -> Tuning | str:
    def number(name: str, least: float, most: float) -> float:
        value = row.number(name)
        if value is None or not least <= value <= most:
            raise row.error(name, f"must be a number from {least:g} to {most:g}")
        return value

    try:
        exploration = (
            (0, number("temperature", 1e-9, 1e9)) if strategy == "softmax" else (number("epsilon", 0, 1), None)
        )
        return Tuning(number("alpha", 0, 1), number("gamma", 0, 1), *exploration)
    except TableError as error:
        return str(error)


def usual_tunings(configuration: Configuration) -> Iterator[Tuning]:
    """The handout's settings, and then a coarse search."""
    run, is_softmax = configuration.run, configuration.strategy == "softmax"
    explorations = (run.temperature, 0.1, 1, 10) if is_softmax else (run.epsilon, 0.1, 0.3)
    grid = product((run.step_size, 0.05, 0.2, 0.5), (run.gamma, 0.99), explorations)
    for alpha, gamma, amount in dict.fromkeys(grid):
        yield Tuning(alpha, gamma, 0, amount) if is_softmax else Tuning(alpha, gamma, amount, None)


def reaches(
    truth: Truth, configuration: Configuration, tuning: Tuning, episodes: int, bar: float, error: float
) -> bool:
    """Whether runs with these settings usually reach the bar, in some right form of the learner."""

    def test() -> bool:
        # Seeds apart from those that set the bar, and the same for everyone: equal settings get equal points.
        forms = (_returns(configuration, tuning, episodes, form, 1000) for form in _forms(tuning))
        return any(usually_succeeds((value >= bar for value in returns), error) for returns in forms)

    return truth.remember(bool, ("reaches", _inputs(configuration, tuning, episodes), bar, error), test)


def typical_return(truth: Truth, configuration: Configuration, tuning: Tuning, episodes: int) -> float:
    """The median over seeds, in the right form that does worst."""

    def measure() -> float:
        forms = (_returns(configuration, tuning, episodes, form, 0) for form in _forms(tuning))
        return min(median(islice(returns, _RUNS_A_FORM)) for returns in forms)

    return truth.remember(float, ("typical return", _inputs(configuration, tuning, episodes)), measure)


def _inputs(configuration: Configuration, tuning: Tuning, episodes: int) -> str:
    return fingerprint(configuration.instance.fingerprint, configuration.run, tuning, episodes)


def _forms(tuning: Tuning) -> tuple[bool, ...]:
    """Whether exploring leaves the greedy action out."""
    return (False,) if tuning.temperature else (False, True)


def _returns(
    configuration: Configuration, tuning: Tuning, episodes: int, non_greedy: bool, first_seed: int
) -> Iterator[float]:
    """The greedy policy's exact expected return after each of endlessly many runs."""
    from reference.learners import Settings, learn  # slow to import, and results are stored

    run, world = configuration.run, configuration.instance.world
    settings = Settings(
        run.rule, episodes, **vars(tuning), n=run.n or 1, averages=run.averages, explore_non_greedy=non_greedy
    )
    initial_q = run.task_on(configuration.instance).initial_q
    for seed in count(first_seed):
        policy = learn(world, settings, initial_q, seed).q.argmax(axis=1)
        yield float(world.mdp.start @ evaluate_horizon(world.mdp, policy, configuration.horizon))
