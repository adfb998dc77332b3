function Q = q_learning(env, episodes, alpha, gamma, epsilon, Q)
for k = 1:episodes
    state = env.reset(); over = false; cut = false;
    while ~(over || cut)
        [best, move] = max(Q(state, :));
        if rand < epsilon, move = randi(4); end
        [next, pay, over, cut] = env.step(move);
        Q(state, move) = (1 - alpha) * Q(state, move) + alpha * (pay + gamma * best);
        state = next;
    end
end
