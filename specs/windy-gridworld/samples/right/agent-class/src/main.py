import copy

from agent import Agent


def q_learning(env, episodes, alpha, gamma, epsilon, initial_q):
    env, agent = copy.deepcopy(env), Agent(initial_q, alpha, gamma, epsilon)
    state, _ = env.reset(seed=7)
    action = agent.act(state)
    while episodes:
        next_state, reward, terminated, truncated, _ = env.step(action)
        next_action = agent.act(next_state)  # before the update
        agent.learn(state, action, reward, next_state, terminated or truncated)
        state, action = next_state, next_action
        if terminated or truncated:
            episodes -= 1
            state, _ = env.reset()
            action = agent.act(state)
    return agent.table
