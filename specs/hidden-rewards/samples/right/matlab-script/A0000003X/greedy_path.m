function states = greedy_path(Q)
shift = [-1; 10; 1; -10];
[~, policy] = max(Q, [], 2);
states = 1;
while states(end) ~= 100 && numel(states) < 100
    states(end + 1, 1) = states(end) + shift(policy(states(end)));
end
end
