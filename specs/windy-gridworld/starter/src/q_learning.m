function Q = q_learning(env, episodes, alpha, gamma, epsilon, initial_q)
% See handout.md. If you work in Python, delete this file and edit solution.py.
error('Write q_learning first.');
end
