% Task 1 and Task 2: the moves, down and then right.
qevalstates = [3 * ones(9, 1); 2 * ones(9, 1)];
