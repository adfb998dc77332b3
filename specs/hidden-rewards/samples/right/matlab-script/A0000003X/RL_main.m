clear all; close all; clc
load qeval.mat

gamma = 0.9;
Q = q_learn(qevalreward, gamma, @(k) 0.2, @(k) 1, 250, 1e4);
qevalstates = greedy_path(Q);

total = 0;
for i = 1:numel(qevalstates) - 1
    [~, a] = max(Q(qevalstates(i), :));
    total = total + gamma^(i - 1) * qevalreward(qevalstates(i), a);
end
fprintf('Total reward: %.2f\n', total);

figure
plot(ceil(qevalstates / 10) - 0.5, mod(qevalstates - 1, 10) + 0.5, '-o');
axis([0 10 0 10]); axis ij; grid on
title("Total reward " + round(total, 2));
