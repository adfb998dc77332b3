function Q = q_learn(reward, gamma, epsilon, alpha, trials, first_value)
shift = [-1 10 1 -10];
Q = first_value * ones(100, 4);
Q(reward == -1) = -Inf;
Q(100, :) = 0;
for trial = 1:trials
    s = 1;
    for k = 1:200
        [~, a] = max(Q(s, :));
        if rand < epsilon(k)
            a = randsample(find(reward(s, :) ~= -1), 1);
        end
        s2 = s + shift(a);
        Q(s, a) = Q(s, a) + alpha(k) * (reward(s, a) + gamma * max(Q(s2, :)) - Q(s, a));
        s = s2;
        if s == 100, break, end
    end
end
end
