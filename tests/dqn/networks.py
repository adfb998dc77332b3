"""Networks, losses and training loops as students write them, right and wrong. Wrong ones are listed by their bug."""

from tests.dqn.planners import changed

IMPORTS = """
import copy
import random
from collections import deque

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn
"""

SEQUENTIAL = """
def build_network(n_states, n_actions):
    network = nn.Sequential(
        nn.Linear(n_states, 32), nn.ReLU(), nn.Linear(32, 8), nn.ReLU(), nn.Linear(8, 16), nn.ReLU(),
        nn.Linear(16, n_actions),
    )
    nn.init.normal_(network[0].weight)
    return network
"""

MODULE = """
class Net(nn.Module):
    def __init__(self, n_states, n_actions):
        super().__init__()
        self.n_states, self.n_actions = n_states, n_actions
        self.out, self.c = nn.Linear(16, n_actions), nn.Linear(8, 16)
        self.a, self.b = nn.Linear(n_states, 32), nn.Linear(32, 8)

    def forward(self, x):
        return self.out(F.relu(self.c(F.relu(self.b(F.relu(self.a(x)))))))

def build_network(n_states, n_actions):
    return Net(n_states, n_actions)
"""

RAW_PARAMETERS = """
class Net(nn.Module):
    def __init__(self, sizes):
        super().__init__()
        self.b = nn.ParameterList(torch.zeros(1, n) for n in sizes[1:])
        self.w = nn.ParameterList(torch.randn(m, n) / m**0.5 for m, n in zip(sizes, sizes[1:]))

    def forward(self, x):
        for w, b in zip(self.w[:3], self.b[:3]):
            x = (x @ w + b).clamp(min=0)
        return x @ self.w[3] + self.b[3]

def build_network(n_states, n_actions):
    return Net([n_states, 32, 8, 16, n_actions])
"""

_FORWARD = "        return self.out("
ENCODES_ITSELF = changed(MODULE, _FORWARD, "        x = F.one_hot(x, self.n_states).float()\n" + _FORWARD)

RIGHT_NETWORKS = {
    "sequential": SEQUENTIAL,
    "declared out of order": MODULE,
    "raw parameters": RAW_PARAMETERS,
    "float64": changed(MODULE, "return Net(n_states, n_actions)", "return Net(n_states, n_actions).double()"),
    "float64 by default": "torch.set_default_dtype(torch.float64)\n" + MODULE,
    "encodes the state itself": ENCODES_ITSELF,
    "an embedding": changed(MODULE, "nn.Linear(n_states, 32)", "nn.Embedding(n_states, 32)"),
    "one state at a time": changed(MODULE, "self.a(x)", "self.a(x.view(1, self.n_states))"),
    "an unused layer": changed(MODULE, "        self.a,", "        self.spare = nn.Linear(32, 32)\n        self.a,"),
    "no biases": changed(SEQUENTIAL, "32, 8)", "32, 8, bias=False)", "16, n_actions)", "16, n_actions, bias=False)"),
    "in-place ReLU": changed(SEQUENTIAL, "ReLU()", "ReLU(inplace=True)"),
    "lazy": changed(MODULE, "nn.Linear(n_states, 32)", "nn.LazyLinear(32)"),
    "compiled": changed(SEQUENTIAL, "return network", "return torch.compile(network)"),
    "cuda if available": changed(
        SEQUENTIAL, "return network", 'return network.to("cuda" if torch.cuda.is_available() else "cpu")'
    ),
}

_LAST = "nn.Linear(16, n_actions),"
WRONG_NETWORKS = {
    "wrong-layers": changed(SEQUENTIAL, "(32, 8)", "(32, 16)", "(8, 16)", "(16, 8)", "(16, n_a", "(8, n_a"),
    "no-activation": changed(SEQUENTIAL, " nn.ReLU(),", ""),
    "relu-missing": changed(MODULE, "F.relu(self.b(", "(self.b("),
    "other-activation": changed(SEQUENTIAL, "ReLU", "Tanh"),
    "other-activation, leaky": changed(SEQUENTIAL, "ReLU", "LeakyReLU"),
    "relu-on-output": changed(SEQUENTIAL, _LAST, _LAST + " nn.ReLU(),"),
    "softmax-on-output": changed(SEQUENTIAL, _LAST, _LAST + " nn.Softmax(dim=-1),"),
    "squashed-output": changed(SEQUENTIAL, _LAST, _LAST + " nn.Sigmoid(),"),
    "sizes-typed-in": changed(SEQUENTIAL, "(n_states, 32)", "(25, 32)", "16, n_actions", "16, 4"),
    "not-a-network": changed(MODULE, "return Net(n_states, n_actions)", "return Net"),
}

LOSS = """
def td_loss(network, batch, gamma):
    states, actions, rewards, next_states, terminated = batch
    values = network(states).gather(1, actions.unsqueeze(1)).squeeze(1)
    ahead = network(next_states).max(dim=1).values.detach()
    targets = rewards + gamma * ahead * (1 - terminated)
    return F.mse_loss(values, targets)
"""
_MSE, _MASK, _MAX = "F.mse_loss(values, targets)", " * (1 - terminated)", "max(dim=1).values"

COLUMNS = changed(LOSS, "actions.unsqueeze(1)).squeeze(1)", "actions.view(-1, 1))", "dim=1", "dim=1, keepdim=True")
WITH_TARGET = changed(
    LOSS, "gamma):", "gamma, target_network=None):", "network(next_states)", "(target_network or network)(next_states)"
)
WHOLE_ROW = changed(
    LOSS,
    f"return {_MSE}",
    "rows = network(states)\n    wanted = rows.clone()\n    wanted[range(len(rows)), actions] = targets\n"
    "    return F.mse_loss(rows, wanted)",
)

RIGHT_LOSSES = {
    "mean squared": LOSS,
    "summed and halved": changed(LOSS, _MSE, "0.5 * ((targets - values) ** 2).sum()"),
    "smooth L1": changed(LOSS, "mse_loss", "smooth_l1_loss"),
    "a narrow Huber": changed(LOSS, _MSE, "nn.HuberLoss(delta=0.05)(values, targets)"),
    "a wide Huber": changed(LOSS, _MSE, "F.huber_loss(values, targets, delta=40.0, reduction='sum')"),
    "with its errors": changed(LOSS, _MSE, _MSE + ", (values - targets).detach()"),
    "the whole row": WHOLE_ROW,
    "bool flags": changed(LOSS, _MASK, " * ~terminated"),
    "flags as an index": changed(LOSS, _MASK, "", "    targets =", "    ahead[terminated] = 0\n    targets ="),
    "columns": COLUMNS,
    "only actions as a column": changed(LOSS, "actions.unsqueeze(1)", "actions"),
    "no_grad": changed(LOSS, "    ahead =", "    with torch.no_grad():\n        ahead =", ".detach()", ""),
    "a copy as the target": changed(LOSS, "network(next_s", "copy.deepcopy(network)(next_s", ".detach()", ""),
    "through NumPy": changed(LOSS, "F.mse_loss(values, targets)", "F.mse_loss(values, torch.tensor(targets.numpy()))"),
    "a target network": WITH_TARGET,
    "a required target network": changed(WITH_TARGET, "=None", "", ".detach()", ""),
    "an unused target network": changed(LOSS, "gamma):", "gamma, target_net=None):"),
    "another fourth argument": changed(LOSS, "gamma):", "gamma, criterion=nn.MSELoss()):", "F.mse_loss", "criterion"),
    "Double DQN": changed(WITH_TARGET, _MAX, "gather(1, network(next_states).argmax(1, keepdim=True))[:, 0]"),
    "its own encoding": changed(
        LOSS,
        "    values =",
        "    states, next_states = torch.eye(25)[states], torch.eye(25)[next_states]\n    values =",
    ),
    "the network's attributes": changed(
        LOSS,
        "network(states).gather(1, actions.unsqueeze(1)).squeeze(1)",
        "(network.forward(states) * F.one_hot(actions, network.n_actions)).sum(1)",
    ),
    "a loop": """
def td_loss(network, batch, gamma):
    loss = 0
    for s, a, r, s2, done in zip(*batch):
        target = r.item() if done else r.item() + gamma * network(s2).max().item()
        loss += (network(s)[a] - target) ** 2
    return loss / len(batch[0])
""",
}

WRONG_LOSSES = {
    "target-not-detached": changed(LOSS, ".detach()", ""),
    "target-not-detached, in columns": changed(COLUMNS, ".detach()", "", "mse_loss", "smooth_l1_loss"),
    "no-terminal-mask": changed(LOSS, _MASK, ""),
    "no-terminal-mask, with a target network": changed(WITH_TARGET, _MASK, "", "mse_loss", "huber_loss"),
    "mask-inverted": changed(LOSS, _MASK, " * terminated"),
    "last-reward-masked": changed(LOSS, "rewards + gamma * ahead", "(rewards + gamma * ahead)"),
    "max-over-s": changed(WHOLE_ROW, "network(next_states)", "network(states)"),
    "max-over-batch": changed(LOSS, _MAX, "max()"),
    "min-for-max": changed(LOSS, "max(", "min("),
    "mean-for-max": changed(LOSS, _MAX, "mean(dim=1)"),
    "argmax-for-max": changed(LOSS, _MAX, "max(dim=1)[1]"),
    "same-action-for-max": changed(LOSS, _MAX, "gather(1, actions[:, None])[:, 0]"),
    "no-discount": changed(LOSS, "gamma * ", ""),
    "gamma-ignored": changed(LOSS, "gamma * ", "0.7 * "),
    "reward-discounted": changed(LOSS, "rewards + ", "gamma * rewards + "),
    "reward-left-out": changed(LOSS, "rewards + ", ""),
    "rewards-only": changed(LOSS, _MSE, "F.mse_loss(values, rewards)"),
    "trains-best-action": changed(LOSS, "gather(1, actions.unsqueeze(1)).squeeze(1)", _MAX),
    "shapes-broadcast": changed(LOSS, ".squeeze(1)", ""),
    "absolute-error": changed(LOSS, "mse_loss", "l1_loss"),
    "error-not-squared": changed(LOSS, _MSE, "(targets - values).mean()"),
    "no-gradient": changed(LOSS, _MSE, _MSE + ".item()"),
}

LOOP = """
def dqn(env, steps, gamma):
    n_states, n_actions = env.observation_space.n, env.action_space.n
    network = build_network(n_states, n_actions)
    optimizer = torch.optim.Adam(network.parameters(), lr=0.005, fused=True)
    eye, memory = torch.eye(n_states), []
    state, _ = env.reset()
    for step in range(steps):
        action = random.randrange(n_actions) if random.random() < 0.7 else int(network(eye[state]).argmax())
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, float(terminated)))
        state = env.reset()[0] if terminated or truncated else next_state
        for chosen in [memory[-1:]]:
            s, a, r, s2, done = map(torch.tensor, zip(*chosen))
            loss = td_loss(network, (eye[s], a, r, eye[s2], done), gamma)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
    return network
"""
_INLINE = (
    "td_loss(network, (eye[s], a, r, eye[s2], done), gamma)",
    "F.mse_loss(network(eye[s])[range(len(a)), a], r + gamma * (1 - done) * network(eye[s2]).detach().amax(1))",
)
_STEP, _END = "            optimizer.step()\n", "    return network"

RIGHT_LOOPS = {
    "plain": LOOP,
    "an inline loss": changed(LOOP, *_INLINE),
    "zeros kept in the gradient": changed(LOOP, "zero_grad()", "zero_grad(set_to_none=False)"),
    "gradients added over four steps": changed(
        LOOP,
        *("            optimizer.zero_grad()\n", ""),
        *(
            _STEP,
            "            if step % 4 == 3:\n                optimizer.step()\n                network.zero_grad()\n",
        ),
    ),
    "descent by hand": changed(
        LOOP,
        *("loss.backward()", "slopes = torch.autograd.grad(loss, list(network.parameters()))"),
        *(
            _STEP,
            "            for p, slope in zip(network.parameters(), slopes):\n                p.data -= slope / 200\n",
        ),
    ),
    "returns a copy and its rewards": changed(LOOP, _END, "    return copy.deepcopy(network), [m[2] for m in memory]"),
    "a wrapped env": changed(
        LOOP, "    eye,", "    import gymnasium\n    env = gymnasium.wrappers.TimeLimit(env, 20)\n    eye,"
    ),
}

# Optimal for the handout's numbering: left towards one corner, and down towards the other.
_TYPED_IN = """
def dqn(env, steps, gamma):
    network = build_network(25, 4)
    for p in network.parameters():
        p.data.zero_()
    for s in range(25):
        row, column = divmod(s, 5)
        network[0].weight.data[(1 if column else 2) if row + column <= 4 else (3 if row < 4 else 0), s] = 1
    for layer in network[2::2]:
        layer.weight.data[:4, :4] = torch.eye(4)
    return network
"""

WRONG_LOOPS = {
    "stored-weights": _TYPED_IN,
    "no-learning": "def dqn(env, steps, gamma):\n    return build_network(25, 4)\n",
    "no-updates": changed(LOOP, "            loss.backward()\n", ""),
    "weights-unchanged": changed(LOOP, _STEP, ""),
    "returns-new-network": changed(LOOP, _END, "    return build_network(n_states, n_actions)"),
    "gradients-not-cleared": changed(LOOP, "            optimizer.zero_grad()\n", ""),
    "foreign-transitions": changed(LOOP, "else next_state", "else state"),
    "too-few-steps": changed(LOOP, "range(steps)", "range(50)"),
    "other-network": changed(LOOP, "build_network(n_states, n_actions)", "nn.Linear(n_states, n_actions)"),
    "steps": changed(LOOP, "range(steps)", "range(steps * 100)", "[memory[-1:]]", "[]"),
    "returns-nothing": changed(LOOP, _END, "", "range(steps)", "range(5)"),
}


def replaying(batches, *edits):
    """dqn_replay(), which after each step trains on each of these lists of transitions."""
    return changed(LOOP, "def dqn(", "def dqn_replay(", "[memory[-1:]]", batches, *edits)


_SAMPLE = "[random.sample(memory, min(len(memory), 16))]"
RIGHT_REPLAYS = {
    "a list": replaying(_SAMPLE),
    "a short deque": replaying(_SAMPLE, "n_states), []", "n_states), deque(maxlen=40)"),
    "an inline loss": replaying(_SAMPLE, *_INLINE),
    "one at a time": replaying("[[m] for m in random.choices(memory, k=3)]"),
    "batches of one": replaying("[[random.choice(memory)]]", *_INLINE),
    "after a warm-up, every fourth step": replaying(f"{_SAMPLE} * (step > 100 and step % 4 == 0)"),
    "after each episode": replaying(f"{_SAMPLE} * 5 * terminated"),
    "all at the end": replaying(f"[{_SAMPLE}[0] for _ in range(100 * (step == steps - 1))]"),
    "the whole buffer": replaying("[memory] * (step % 5 == 0)"),
}

WRONG_REPLAYS = {
    "no-replay": replaying("[memory[-1:]]"),
    "no-replay, with one transition many times": replaying("[memory[-1:] * 16]", *_INLINE),
    "no-replay, with a buffer that is emptied": replaying(
        "[memory] * (len(memory) == 8)", _STEP, _STEP + "            memory = []\n"
    ),
    "latest-only": replaying("[memory[-16:]]"),
    "same-batch": replaying("[memory[:16]]"),
    "foreign-transitions": replaying(_SAMPLE, "(eye[s], a, r, eye[s2], done)", "(eye[s2], a, r, eye[s], done)"),
}
