name: cliff-walking
title: SARSA and Q-learning on the cliff

worlds:
  cliff:
    kind: grid
    map: |
      S C C C C C C C C C C G
      . . . . . . . . . . . .
      . . . . . . . . . . . .
      . . . . . . . . . . . .
    legend:
      C: {terminal: true, reward: -100}
    step_reward: -1
    max_steps: 500

runs:
  sarsa: &learner
    kind: learner
    function: sarsa
    rule: sarsa
    episodes: 500
    alpha: 0.5
    gamma: 1
    epsilon: 0.1
    softmax: instead
  q-learning:
    <<: *learner
    function: q_learning
    rule: q_learning

checks:
  - {id: files, kind: files, title: The two functions, points: 2}
  - {id: report, kind: pdf, title: The report's form, points: 2, max_pages: 5}
  - {id: sarsa-rule, kind: update_rule, title: SARSA's update, run: sarsa, points: 15}
  - {id: sarsa-exploration, kind: exploration, title: SARSA's exploration, run: sarsa, points: 5}
  - {id: sarsa-convergence, kind: convergence, title: SARSA's convergence, run: sarsa, points: 4, sweep: true}
  - {id: q-learning-rule, kind: update_rule, title: Q-learning's update, run: q-learning, points: 15}
  - {id: q-learning-exploration, kind: exploration, title: Q-learning's exploration, run: q-learning, points: 5}
  - id: q-learning-convergence
    kind: convergence
    title: Q-learning's convergence
    run: q-learning
    points: 4
    sweep: true
  - {id: q-learning-optimality, kind: optimality, title: Q-learning's policy, run: q-learning, points: 8}
  - {id: introduction, kind: rubric, title: Introduction, points: 4, criteria: "The task, and what is to be learned."}
  - id: rules-explained
    kind: rubric
    title: The two rules
    points: 8
    criteria: Both updates, and why one is on-policy and the other off-policy.
  - id: exploration-explained
    kind: rubric
    title: Exploration
    points: 5
    criteria: Your strategy, and why a learner needs one.
  - id: curves
    kind: rubric
    title: Learning curves
    points: 9
    criteria: Means of at least 5 runs, with error bands, and why the two algorithms differ.
    figures: Reward per episode
  - id: sweep
    kind: rubric
    title: Alpha and epsilon
    points: 8
    criteria: A sweep of each, and what it shows.
    figures: [by alpha, by epsilon]
  - id: directions
    kind: rubric
    title: Preferred directions
    points: 6
    criteria: Each algorithm's best action in every cell, compared.
    figures: Preferred directions
