% Task 2 in MATLAB. If you work in Python, delete this file and edit solution.py.
load qeval.mat  % the grader puts its own matrix in this file

% Learn Q here. Then follow its greedy policy, and leave the states in this column.
qevalstates = 1;

[~, actions] = ismember(diff(qevalstates), [-1 10 1 -10]);
total = sum(qevalreward(sub2ind([100 4], qevalstates(1:end - 1), actions)));
fprintf('Total reward: %g\n', total);
plot(ceil(qevalstates / 10), mod(qevalstates - 1, 10) + 1, '-o');
axis([0.5 10.5 0.5 10.5]); axis ij; grid on
