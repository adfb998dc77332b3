name: taxi
title: Expected SARSA drives a taxi
packages: []

worlds:
  taxi:
    kind: gymnasium
    id: Taxi
    options: {is_rainy: true}

runs:
  training:
    kind: learner
    function: expected_sarsa
    rule: expected_sarsa
    episodes: 800
    alpha: 0.5
    gamma: 0.95
    epsilon: 0.1

checks:
  - {id: files, kind: files, title: The function, points: 5}
  - {id: rule, kind: update_rule, title: The update rule, points: 40}
  - {id: exploration, kind: exploration, title: Exploration, points: 20}
  - {id: convergence, kind: convergence, title: Convergence, points: 10}
  - {id: optimality, kind: optimality, title: The learned policy, points: 10}
  - {id: curve, kind: rubric, title: The learning curve, points: 15, criteria: Reward per episode.}
