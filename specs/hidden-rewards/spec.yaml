name: hidden-rewards
title: Q-learning on a grid with hidden rewards
languages: [matlab, python]

worlds:
  grid:
    kind: reward_matrices
    gammas: [0.7, 0.95]
    # To use your own matrices, put them beside this file:
    # public: task1.mat
    # hidden: [qeval.mat]

runs:
  task2: {kind: path}

checks:
  - id: files
    kind: files
    title: The programs
    points: 4
    require:
      - what: the program for Task 1
        named: ["*.m", "*.mlx", "*.py", "*.ipynb"]
        mentions: [task1, task_1, task-1, task 1, part1, 100+k, 100 + k, log(k)]
  - id: naming
    kind: files
    title: The folder's and the report's names
    points: 2
    functions: false
    folder: "*[0-9][0-9][0-9][0-9][0-9]*"
    folder_rule: by your student number
    require:
      - {what: a report named StudentNumber_RL.pdf, named: "*_RL.pdf", only_if: "*.pdf"}
  - id: report
    kind: pdf
    title: The report's form
    points: 4
    named: "*_RL.pdf"
    max_pages: 11
    cover:
      a student number: "[0-9][0-9][0-9][0-9][0-9]"
      an email address: "@"
  - {id: output, kind: output, title: "Task 2: the result's form", points: 5}
  - {id: path, kind: path, title: "Task 2: a legal path to the goal", points: 15}
  - id: optimality
    kind: optimality
    title: "Task 2: the optimal path"
    points: 30
    partial: [{share: 0.5, credit: 0.2}, {share: 0.9, credit: 0.4}]
  - {id: runtime, kind: runtime, title: "Task 2: speed", points: 5, needs: optimality}
  - id: is-q-learning
    kind: rubric
    title: "Task 2: the method"
    points: 0
    criteria: Task 2 keeps its points if the program finds its path by Q-learning.
    withdraws: [output, path, optimality, runtime]
  - {id: table, kind: table, title: "Task 1: the table", points: 10, file: table1.csv}
  - id: comments
    kind: rubric
    title: "Task 1: results and comments"
    points: 15
    criteria: The optimal policy, its reward and its picture, and why the schedules and gammas differ.
    figures: Task 1
  - id: presentation
    kind: rubric
    title: Presentation
    points: 10
    criteria: A complete cover, clear figures, and the reasons for your settings in Task 2.
