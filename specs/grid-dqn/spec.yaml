name: grid-dqn
title: Value iteration and DQN on a 5x5 grid

worlds:
  grid:
    kind: grid
    map: |
      G . . . .
      . . . . .
      . . . . .
      . . . . .
      . . . . G
    actions: [right, left, up, down]
    step_reward: -5
    renumbered: 1
  grids:
    kind: random_grids
    count: 4
    rows: [3, 6]
    columns: [4, 7]
    walls: [0, 0.2]
    goals: [1, 2]
    hazards: [0, 2]
    step_reward: [-6, -2]
    goal_reward: [1, 10]
    hazard_reward: [-20, -10]
    success: [0.6, 0.9]

runs:
  value-iteration:
    kind: planner
    function: value_iteration
    world: [grid, grids]
    gamma: 0.7
    other_gammas: [0.55, 0.8, 0.9]
    cpu_seconds: 20
  network: {kind: network, function: build_network, world: grid, hidden: [32, 8, 16]}
  td-loss: {kind: loss, function: td_loss, world: grid, gamma: 0.7}
  dqn: {kind: dqn, function: dqn, world: grid, gamma: 0.7, steps: 5000}
  dqn-replay: {kind: dqn, function: dqn_replay, world: grid, gamma: 0.7, steps: 2000, replay: true, optional: true}

checks:
  - id: files
    kind: files
    title: The functions and the tables
    points: 8
    require:
      - {what: q1_initial.csv, named: [q1_initial.csv, q1_initial.csv.*], table: [25, 4]}
      - {what: q1_final.csv, named: [q1_final.csv, q1_final.csv.*]}  # q1-table reads it
      - {what: q2_initial.csv, named: [q2_initial.csv, q2_initial.csv.*], table: [25, 4]}
      - {what: q2_final.csv, named: [q2_final.csv, q2_final.csv.*], table: [25, 4]}
      - {what: q3_initial.csv, named: [q3_initial.csv, q3_initial.csv.*], table: [25, 4], with_run: dqn-replay}
      - {what: q3_final.csv, named: [q3_final.csv, q3_final.csv.*], table: [25, 4], with_run: dqn-replay}
  - {id: value-iteration, kind: values, title: Value iteration, run: value-iteration, points: 30}
  - {id: q1-table, kind: table, title: The final table of question 1, run: value-iteration, file: q1_final.csv, points: 10}
  - {id: network, kind: network, title: The network, run: network, points: 12}
  - {id: td-loss, kind: td_loss, title: The loss, run: td-loss, points: 20}
  - {id: dqn, kind: optimality, title: DQN's policy, run: dqn, points: 20, partial: [{share: 0.5, credit: 0.5}]}
  - {id: replay, kind: replay, title: Experience replay, run: dqn-replay, multiplier: 2}
