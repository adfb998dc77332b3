% Trains your q_learning, and writes the two plots and the sample run.
addpath src
env = World();
Q = q_learning(env, 2000, 0.1, 0.9, 0.1, 10 * repmat(~env.terminal, 1, env.n_actions));
rewards = env.returns;

s = env.reset();
done = false;
while ~done
    [~, a] = max(Q(s, :));
    [s, ~, terminated, truncated] = env.step(a);
    done = terminated || truncated;
end
file = fopen('sample_run.txt', 'w');
fprintf(file, 'States: %s\nReward: %g\n', mat2str(env.path), env.returns(end));
fclose(file);

figure; plot(rewards, '.'); hold on
plot(filter(ones(1, 50), 1, rewards) ./ min(1:numel(rewards), 50), 'LineWidth', 2);
xlabel episode; ylabel reward; ylim([-1 11]); legend('each episode', 'mean of the last 50', 'Location', 'east')
print -dpdf rewards.pdf
figure; env.draw(Q, env.path); title('The policy, and a path')
print -dpdf policy.pdf
