"""See handout.md. Question 1 needs only NumPy; import PyTorch when you come to question 2."""


def value_iteration(P, R, gamma):
    """Returns Q*, of shape (states, actions)."""
    raise NotImplementedError


def build_network(n_states, n_actions):
    """Returns a module: a one-hot state in, hidden layers of 32, 8 and 16 with ReLU, and a linear output."""
    raise NotImplementedError


def td_loss(network, batch, gamma):
    """`batch` is (states, actions, rewards, next_states, terminated). Returns the loss, as a tensor."""
    raise NotImplementedError


def dqn(env, steps, gamma):
    """Trains a network from build_network() on `env`, for `steps` steps in all, and returns it."""
    raise NotImplementedError


# For the bonus, add dqn_replay(env, steps, gamma).
