name: value-iteration
title: Value iteration on a 5x5 grid

worlds:
  grid:
    kind: random_grids
    count: 5
    rows: 5
    columns: 5
    goals: 2
    step_reward: [-6, -4]
    goal_reward: [-6, -4]
    success: [0.7, 1]

runs:
  value-iteration: {kind: planner, function: value_iteration, gamma: 0.7}

checks:
  - {id: values, kind: values, title: Q* on five hidden grids, points: 100, tolerance: 0.01}
