name: stochastic-gridworld
title: SARSA and Q-learning in a stochastic gridworld

worlds:
  grid:
    kind: grid
    map: |
      . . . . . . . # . G
      . # # # . . . # . B
      . # G # . . . # . .
      . # . # . # . R . .
      . . B # B # . # . .
      . . . # . . . # . #
      . . . # . . . . . #
      . # . . . B # # # #
      . # R . . # # G . .
      . # . . . . . . . B
    legend:
      G: {terminal: true, reward: 10}
      B: {reward: -6}
      R: {reward: -100, teleport: S}
    actions: [up, down, left, right]
    step_reward: -1
    max_steps: 100
    start: [0, 4]
    success: 0.7
    gust: 0.4
    variations:
      - - {columns: {wind: false}, changes: {gust: 0}}
        - {columns: {wind: true}, changes: {gust: 0.4}}
      - - {columns: {start_row: 0, start_col: 4}, changes: {start: [0, 4]}}
        - {columns: {start_row: 3, start_col: 6}, changes: {start: [3, 6]}}
      - - {columns: {p: 1.0}, changes: {success: 1}}
        - {columns: {p: 0.7}, changes: {success: 0.7}}

runs:
  sarsa: &learner
    kind: learner
    function: sarsa
    rule: sarsa
    episodes: 400
    alpha: 0.3
    gamma: 0.95
    epsilon: 0.1
    softmax: argument
  q-learning:
    <<: *learner
    function: q_learning
    rule: q_learning

checks:
  - id: files
    kind: files
    title: What was handed in
    points: 2
    require:
      - {what: hyperparameters.csv, named: [hyperparameters.csv, hyperparameters.csv.*]}
  - {id: report, kind: pdf, title: The report's form, points: 2}
  - {id: sarsa-rule, kind: update_rule, title: SARSA's update, run: sarsa, points: 10}
  - {id: sarsa-epsilon, kind: exploration, title: SARSA's epsilon-greedy, run: sarsa, points: 4}
  - {id: sarsa-softmax, kind: exploration, title: SARSA's softmax, run: sarsa, strategy: softmax, points: 4}
  - {id: sarsa-convergence, kind: convergence, title: SARSA's convergence, run: sarsa, points: 3}
  - &tuning
    id: sarsa-tuning
    kind: hyperparameters
    title: SARSA's 16 settings
    run: sarsa
    points: 12
    needs: sarsa-rule
    tuned: tuned.csv
    margin: 3
    relative_margin: 0.25
  - {id: q-learning-rule, kind: update_rule, title: Q-learning's update, run: q-learning, points: 10}
  - {id: q-learning-epsilon, kind: exploration, title: Q-learning's epsilon-greedy, run: q-learning, points: 4}
  - id: q-learning-softmax
    kind: exploration
    title: Q-learning's softmax
    run: q-learning
    strategy: softmax
    points: 4
  - {id: q-learning-convergence, kind: convergence, title: Q-learning's convergence, run: q-learning, points: 3}
  - <<: *tuning
    id: q-learning-tuning
    title: Q-learning's 16 settings
    run: q-learning
    needs: q-learning-rule
  - id: curves
    kind: rubric
    title: Curves
    points: 8
    criteria: Reward and steps per episode, as means of runs.
    figures: per episode
  - id: visits
    kind: rubric
    title: Visit heatmaps
    points: 6
    criteria: How often each cell was visited.
    figures: Mean visits
  - id: values
    kind: rubric
    title: Q heatmaps
    points: 6
    criteria: Each cell's best value and best action.
    figures: Mean values
  - id: discussion
    kind: rubric
    title: Discussion
    points: 10
    criteria: How you chose your settings, and why the policies differ between configurations.
