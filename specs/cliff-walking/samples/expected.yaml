q-learning-is-sarsa: {fails: q-learning-rule, bug: is-sarsa}
redrawn-action: {fails: sarsa-rule, bug: redrawn-action}
epsilon-decays: {fails: sarsa-exploration, bug: exploration-decays}
