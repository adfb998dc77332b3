name: mazes
title: Policy iteration on slippery mazes

worlds:
  maze:
    kind: random_grids
    count: 6
    rows: [6, 10]
    columns: [6, 10]
    walls: [0.2, 0.3]
    hazards: [1, 3]
    success: [0.6, 0.85]

runs:
  planning:
    kind: planner
    function: policy_iteration
    returns: policy
    gamma: 0.95
    other_gammas: [0.8, 0.9, 0.99]

checks:
  - {id: files, kind: files, title: The function, points: 10}
  - {id: values, kind: values, title: An optimal policy, points: 90, tolerance: 0.001}
  - id: method
    kind: rubric
    title: The method
    points: 0
    criteria: The code evaluates and improves a policy in turn.
    withdraws: values
