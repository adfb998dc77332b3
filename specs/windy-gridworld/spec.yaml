name: windy-gridworld
title: Q-learning in a windy gridworld
languages: [python, matlab]

worlds:
  windy:
    kind: grid
    map: |
      . . . . . .
      . . ^ ^ ^ .
      . . ^ ^ ^ .
      . . ^ ^ ^ .
      S . ^ ^ G .
    legend:
      ^: {push: up}
      G: {exit_reward: 10}
    max_steps: 30

runs:
  q-learning:
    kind: learner
    function: q_learning
    rule: q_learning
    episodes: 2000
    alpha: 0.1
    gamma: 0.9
    epsilon: 0.1
    initial_q: 10

checks:
  - id: files
    kind: files
    title: What was handed in
    points: 10
    require:
      - {what: "two PDFs, of the policy and of the rewards", named: "*.pdf", count: 2}
      - what: a text file of a sample run
        named: ["*.txt", "*.log", "*.out", "*.text"]
        but_not: ["read*me*", "requirements*"]
      - {what: a folder with the source code, named: ["*/*.py", "*/*.ipynb", "*/*.m"]}
      - {what: a readme, named: "*read*me*", lists_code: true}
  - {id: rule, kind: update_rule, title: The update rule, points: 25}
  - {id: exploration, kind: exploration, title: Epsilon-greedy exploration, points: 15}
  - {id: convergence, kind: convergence, title: Convergence, points: 15}
  - {id: optimality, kind: optimality, title: The learned policy, points: 15}
  - id: policy-plot
    kind: rubric
    title: The plot of the policy
    points: 10
    criteria: An arrow in each cell, and one path from the start to the goal.
    figures: The optimal policy
  - id: reward-plot
    kind: rubric
    title: The plot of reward per episode
    points: 10
    criteria: Labelled axes, and a curve that shows the learning.
    figures: Reward per episode
