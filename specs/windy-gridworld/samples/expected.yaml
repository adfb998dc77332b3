max-over-s: {fails: rule, bug: bootstraps-from-same-state}
epsilon-ignored: {fails: exploration, bug: epsilon-ignored}
last-step-skipped: {fails: rule, bug: last-step-skipped}
no-learning: {fails: rule, bug: no-learning}
