"""Each wrong update rule in a student's words: what the function does, and what to try."""

from reference.replay import RuleName

RULE_NAMES: dict[RuleName, str] = {
    "q_learning": "Q-learning",
    "sarsa": "SARSA",
    "expected_sarsa": "Expected SARSA",
    "n_step_sarsa": "n-step SARSA",
    "monte_carlo": "first-visit Monte Carlo control",
    "every_visit_monte_carlo": "every-visit Monte Carlo control",
}

# What each rule moves Q(s, a) towards.
TARGETS: dict[RuleName, str] = {
    "q_learning": "r + gamma * max(Q[s2]), the best value of the next state",
    "sarsa": "r + gamma * Q[s2, a2], where a2 is the action that you take next",
    "expected_sarsa": "r + gamma times the mean of Q[s2] under your exploring policy",
    "n_step_sarsa": "the next n rewards, discounted, plus gamma**n times Q of the state and action n steps on",
    "monte_carlo": "the discounted return that followed the pair's first visit in the episode",
    "every_visit_monte_carlo": "the discounted return that followed each visit of the pair",
}

_TARGET = "The target is {target}."
_UPDATE = "The update is Q[s, a] += alpha * (target - Q[s, a])."
_AS_GIVEN = "Use the settings that you are given, unchanged, for the whole run."
_REWARD = "Use the reward that env.step(a) returns, in the update of that same s and a."
_LAST = "Update as in any other step, with the reward alone as the target, and only then end the episode."
_EPISODES = "Run exactly `episodes` episodes, and do any evaluation outside this function."

BUGS: dict[str, tuple[str, str]] = {
    "is-q-learning": ("bootstraps from the best next action, which is Q-learning", _TARGET),
    "is-sarsa": ("bootstraps from the action that it takes next, which is SARSA", _TARGET),
    "is-expected-sarsa": ("bootstraps from the mean over its policy, which is Expected SARSA", _TARGET),
    "is-monte-carlo": ("learns from the whole return of a pair's first visit, which is Monte Carlo", _TARGET),
    "is-every-visit-monte-carlo": ("learns from the whole return at every visit of a pair", _TARGET),
    "is-n-step-q-learning": (
        "bootstraps from the best action n steps on, and not the one that it takes",
        _TARGET,
    ),
    "last-visit": ("learns only from a pair's last visit in an episode", _TARGET),
    "sample-average": ("averages the returns, and does not use alpha", _UPDATE),
    "constant-step-size": (
        "moves Q by a constant step size, and does not average the returns",
        "Count each pair's returns over the whole run, and use one over that count as the step size.",
    ),
    "whole-episodes-return": ("gives every step the return of the whole episode", _TARGET),
    "return-runs-forwards": ("adds up the rewards before a step, and not those after it", _TARGET),
    "discounted-from-the-start": ("discounts from the episode's start, and not from the step that it updates", _TARGET),
    "wrong-n": ("looks ahead by another number of steps than the n that it is given", _TARGET),
    "bootstrap-discounted-once": ("multiplies the value n steps on by gamma, and not by gamma**n", _TARGET),
    "bootstrap-not-discounted": ("does not discount the value n steps on", _TARGET),
    "bootstrap-left-out": ("learns from the next n rewards alone", _TARGET),
    "rewards-not-discounted": ("adds up the n rewards without discounting them", _TARGET),
    "last-updates-missing": (
        "never updates the last n - 1 steps of an episode",
        "When the episode ends, go on updating the steps that are left, with the rewards that there are.",
    ),
    "redrawn-action": ("bootstraps from one next action, and then takes another", _TARGET),
    "bootstraps-from-same-state": (
        "bootstraps from the state that it left, and not from the next state",
        _TARGET,
    ),
    "same-action-ahead": ("bootstraps from the same action in the next state", _TARGET),
    "min-for-max": ("bootstraps from the worst next action", _TARGET),
    "mean-for-max": ("bootstraps from the plain mean of the next state's values", _TARGET),
    "mean-under-other-epsilon": ("takes its mean under another epsilon than the one that it acts with", _TARGET),
    "chances-do-not-sum": (
        "weights the best next action by 1 - epsilon alone, so its chances do not sum to 1",
        "Exploring can pick the best action too. Its chance is 1 - epsilon + epsilon / (number of actions).",
    ),
    "argmax-for-max": ("bootstraps from the index of the best next action, and not from its value", _TARGET),
    "max-floored-at-zero": (
        "never lets the best next value fall below 0",
        "Values can be negative. Start a search for the maximum from the first value, and not from 0.",
    ),
    "no-discount": ("does not discount what comes after a step", _TARGET),
    "no-bootstrap": ("learns from the immediate reward alone", _TARGET),
    "reward-discounted": ("multiplies the reward by gamma too", _TARGET),
    "reward-left-out": ("leaves the reward out of its update", _TARGET),
    "reward-clipped": ("clips its rewards to the range from -1 to 1", _REWARD),
    "reward-from-previous-step": ("updates with the reward of the step before", _REWARD),
    "reward-from-next-step": ("updates with the reward of the step after", _REWARD),
    "reward-accumulated": ("updates with the episode's total reward so far", _REWARD),
    "old-value-not-subtracted": ("adds the target without subtracting the old value", _UPDATE),
    "assigns-the-change": ("stores the change in Q, where it should add it", _UPDATE),
    "old-value-dropped": ("stores alpha times the target, and loses the old value", _UPDATE),
    "old-value-subtracted-twice": ("both scales the old value by 1 - alpha and subtracts it", _UPDATE),
    "old-value-discounted": ("has a bracket in the wrong place: gamma multiplies the old value too", _UPDATE),
    "sign-flipped": ("moves Q away from the target", _UPDATE),
    "no-step-size": ("overwrites Q with the target, and does not use alpha", _UPDATE),
    "step-size-reversed": ("gives the old value the weight alpha, and the target 1 - alpha", _UPDATE),
    "alpha-gamma-swapped": ("has alpha and gamma swapped", "Check the order in which you pass them on."),
    "epsilon-as-alpha": ("uses epsilon as its step size", _AS_GIVEN),
    "alpha-ignored": ("uses a step size other than the alpha that it is given", _AS_GIVEN),
    "gamma-ignored": ("uses a discount other than the gamma that it is given", _AS_GIVEN),
    "settings-ignored": ("uses neither the alpha nor the gamma that it is given", _AS_GIVEN),
    "alpha-decays": ("lets alpha decay", _AS_GIVEN),
    "integer-table": ("keeps Q as whole numbers, which cuts off every update", "Keep Q as floats."),
    "updates-next-state": (
        "writes its update into the next state's row",
        "Update Q[s, a] before you set s = s2.",
    ),
    "state-not-advanced": ("stays in the episode's first state", "Set s = s2 at the end of each step."),
    "action-not-advanced": ("repeats the episode's first action in every step", "Set a = a2 at the end of each step."),
    "last-step-skipped": ("makes no update on the step that ends an episode", _LAST),
    "last-reward-dropped": ("leaves the reward out on the step that ends an episode", _LAST),
    "last-step-overwrites": ("sets Q to the reward on the step that ends an episode, without alpha", _LAST),
    "only-last-step-updated": (
        "updates only an episode's last step",
        "Indent the update into the loop over steps.",
    ),
    "updates-twice": ("makes each update twice", "Make one update a step."),
    "updates-backwards": (
        "updates only when the episode is over, backwards",
        "Update straight after each step.",
    ),
    "initial-q-ignored": (
        "starts from a table of its own, and not from initial_q",
        "Start from a copy of initial_q.",
    ),
    "table-reset": (
        "starts again from initial_q in every episode",
        "Copy initial_q once, before the first episode.",
    ),
    "table-unchanged": ("returns initial_q unchanged", "Return the same table that you update."),
    "no-learning": (
        "returns a table without taking a step in `env`",
        "Learn the table from env.reset() and env.step().",
    ),
    "too-few-episodes": ("runs fewer episodes than it is asked for", _EPISODES),
    "too-many-episodes": (
        "runs more episodes than it is asked for, as extra evaluation episodes would",
        _EPISODES,
    ),
    "leaves-episodes": (
        "leaves episodes before they end",
        "Go on until env.step() says `terminated` or `truncated`. The grader also uses worlds with other goals.",
    ),
}
