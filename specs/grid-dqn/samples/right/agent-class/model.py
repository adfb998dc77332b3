import torch
import torch.nn as nn
import torch.nn.functional as F

device = torch.device("cuda" if torch.cuda.is_available() else "cpu")


class QNetwork(nn.Module):
    def __init__(self, n_states, n_actions):
        super().__init__()
        self.head = nn.Linear(16, n_actions)
        self.fc3 = nn.Linear(8, 16)
        self.fc1 = nn.Linear(n_states, 32)
        self.fc2 = nn.Linear(32, 8)
        for layer in (self.fc2, self.fc3, self.head):
            nn.init.kaiming_uniform_(layer.weight)
        nn.init.normal_(self.fc1.weight)

    def forward(self, x):
        for layer in (self.fc1, self.fc2, self.fc3):
            x = F.relu(layer(x))
        return self.head(x)


def build_network(n_states, n_actions):
    return QNetwork(n_states, n_actions).double().to(device)


def td_loss(network, batch, gamma, target_network=None):
    """Actions, rewards and flags are columns."""
    states, actions, rewards, next_states, terminated = (part.to(device) for part in batch)
    ahead = (target_network or network)(next_states).detach().max(1, keepdim=True)[0]
    target = rewards + gamma * ahead.masked_fill(terminated, 0.0)
    return F.huber_loss(network(states).gather(1, actions), target, delta=5.0, reduction="sum")
