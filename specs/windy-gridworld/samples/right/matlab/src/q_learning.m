function Q = q_learning(env, episodes, alpha, gamma, epsilon, initial_q)
Q = initial_q;
for episode = 1:episodes
    s = env.reset();
    while true
        [~, a] = max(Q(s, :));
        if rand() < epsilon
            a = randi(size(Q, 2));
        end
        [s2, r, terminated, truncated] = env.step(a);
        Q(s, a) = Q(s, a) + alpha * (r + gamma * max(Q(s2, :)) - Q(s, a));
        if terminated || truncated
            break
        end
        s = s2;
    end
end
end
