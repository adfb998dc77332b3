% Task 2 in MATLAB. If you work in Python, delete this file and edit solution.py.
load qeval.mat  % the grader puts its own matrix in this file

% Learn Q here. Then follow its greedy policy, and leave the states in this column.
qevalstates = 1;

total = 0;
for k = 1:numel(qevalstates) - 1
    action = find([-1 10 1 -10] == qevalstates(k + 1) - qevalstates(k));
    total = total + qevalreward(qevalstates(k), action);
end
fprintf('Total reward: %g\n', total);
plot(ceil(qevalstates / 10), mod(qevalstates - 1, 10) + 1, '-o');
axis([0.5 10.5 0.5 10.5]); axis ij; grid on
xlabel column; ylabel row; title(sprintf('Total reward %g', total))
