load task1.mat
schedules = {@(k) 1 / k, @(k) 100 / (100 + k), @(k) (1 + log(k)) / k, @(k) min(1, (1 + 5 * log(k)) / k)};
for gamma = [0.5 0.9]
    for i = 1:4
        reached = 0;
        for run = 1:10
            states = greedy_path(q_learn(reward, gamma, schedules{i}, schedules{i}, 3000, 0));
            reached = reached + (states(end) == 100);
        end
        fprintf('%s, gamma %g: %d\n', func2str(schedules{i}), gamma, reached);
    end
end
