# The check that each sample in wrong/ must fail, and the name that it must give the bug.
never-improves: {fails: values}
