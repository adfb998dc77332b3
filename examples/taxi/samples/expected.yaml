# The check that each sample in wrong/ must fail, and the name that it must give the bug.
no-discount: {fails: rule, bug: no-discount}
epsilon-ignored: {fails: exploration, bug: epsilon-ignored}
takes-the-max: {fails: rule, bug: is-q-learning}
