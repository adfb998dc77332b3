import copy

import numpy as np
import torch
import torch.nn.functional as F
from model import build_network, device, td_loss


class Agent:
    def __init__(self, env, steps, gamma, replay):
        self.env, self.steps, self.gamma, self.replay = env, steps, gamma, replay
        self.rng = np.random.default_rng()
        self.online = build_network(env.observation_space.n, env.action_space.n)
        self.target = copy.deepcopy(self.online)
        self.optimizer = torch.optim.Adam(self.online.parameters(), lr=0.005)
        self.schedule = torch.optim.lr_scheduler.LambdaLR(self.optimizer, lambda t: max(0, 1 - t / steps))
        self.buffer = np.zeros((steps, 5))
        self.size = 0

    def encode(self, states):
        return F.one_hot(torch.as_tensor(states).long(), self.env.observation_space.n).double()

    @torch.no_grad()
    def act(self, state):
        if self.rng.random() < max(0.6, 0.9995**self.size):
            return self.env.action_space.sample()
        return int(self.online(self.encode([state]).to(device)).argmax(dim=1))

    def learn(self):
        rows = self.rng.integers(self.size, size=64) if self.replay else [self.size - 1]
        s, a, r, s2, done = torch.from_numpy(self.buffer[rows]).split(1, dim=1)
        batch = self.encode(s[:, 0]), a.long(), r, self.encode(s2[:, 0]), done.bool()
        td_loss(self.online, batch, self.gamma, self.target).backward()
        self.optimizer.step()
        self.optimizer.zero_grad()
        self.schedule.step()
        if self.size % 25 == 0:
            self.target.load_state_dict(self.online.state_dict())

    def train(self):
        while self.size < self.steps:
            state, _ = self.env.reset()
            done = False
            while not done and self.size < self.steps:
                action = self.act(state)
                next_state, reward, terminated, truncated, _ = self.env.step(action)
                self.buffer[self.size] = state, action, reward, next_state, terminated
                self.size += 1
                self.learn()
                state, done = next_state, terminated or truncated
        return self.online
