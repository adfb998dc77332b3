"""False failures and missed bugs for Expected SARSA, n-step SARSA and Monte Carlo control, seed by seed.

python -m benchmarks.rules_accuracy SEEDS
"""

import sys
from collections import Counter

from grader.grading import Grader
from grader.local import ReferenceCache, secret_for
from grader.runs.lab import Lab
from tests.checks.support import checks_of, spec_from
from tests.specs.rules import BUGS, RIGHT, spec_for

SEEDS_BETWEEN_BUGS = 5  # right code must fail far more rarely than a bug may pass, so it needs more gradings


def main(seeds: int) -> None:
    specs = {rule: spec_from(spec_for(rule)) for rule in RIGHT}
    counts = Counter(dict.fromkeys(("right", "lost points", "wrong", "missed", "unnamed", "misnamed"), 0))
    with Lab() as lab:
        for seed in range(1, seeds + 1):
            secret = secret_for(seed)
            graders = {rule: Grader(specs[rule], secret, lab, ReferenceCache(), keep_evidence=False) for rule in RIGHT}
            for rule, styles in RIGHT.items():
                for style, code in styles.items():
                    checks = checks_of(graders[rule], {"solution.py": code})
                    counts["right"] += 1
                    if lost := [check.message for check in checks.values() if check.status != "passed"]:
                        counts["lost points"] += 1
                        print(f"seed {seed}, {rule}, {style}: {lost}")
            for title, bug in BUGS.items() if seed % SEEDS_BETWEEN_BUGS == 1 else ():
                check = checks_of(graders[bug.rule], {"solution.py": bug.code})[bug.check]
                counts["wrong"] += 1
                if check.status != "failed" or check.bug != bug.name:
                    counts["missed" if check.status != "failed" else "misnamed" if check.bug else "unnamed"] += 1
                    print(f"seed {seed}, {title}: {check.message}")
            print(f"After seed {seed}: {', '.join(f'{count} {what}' for what, count in counts.items())}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]))
