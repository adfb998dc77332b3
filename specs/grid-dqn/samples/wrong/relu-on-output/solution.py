from torch import nn


def build_network(n_states, n_actions):
    network = nn.Sequential(
        nn.Linear(n_states, 32),
        nn.ReLU(),
        nn.Linear(32, 8),
        nn.ReLU(),
        nn.Linear(8, 16),
        nn.ReLU(),
        nn.Linear(16, n_actions),
        nn.ReLU(),
    )
    nn.init.normal_(network[0].weight)
    return network
