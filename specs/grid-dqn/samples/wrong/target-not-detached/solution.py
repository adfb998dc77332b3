import torch.nn.functional as F


def td_loss(network, batch, gamma):
    states, actions, rewards, next_states, terminated = batch
    values = network(states).gather(1, actions.unsqueeze(1)).squeeze(1)
    ahead = network(next_states).max(dim=1).values
    targets = rewards + gamma * ahead * (1 - terminated)
    return F.mse_loss(values, targets)
