"""Small models for testing the loops. They are plain classes, so they need no compiling."""

import numpy as np

from smc_core.engine.model import set_child


class Scripted:
    """Row t holds the particles' log increments at step t."""

    def __init__(self, *rows):
        self.rows, self.n_steps = np.array(rows, float), len(rows)

    def start(self, n_particles):
        return np.arange(n_particles)

    def move(self, step, particles, weights, rng):
        return self.rows[step][particles]


class Coins:
    """Toss t scores factors[t][heads so far]. Paths with equally many heads can merge."""

    max_children = 2

    def __init__(self, factors):
        self.log_factors, self.n_steps = np.log(factors), len(factors)

    def start(self, n_particles):
        return np.zeros((n_particles, 2), int)  # the number of heads, and the first toss

    def branch(self, step, particle, children):
        for toss in (0, 1):
            heads = particle[0] + toss
            set_child(children, toss, toss, self.log_factors[step, heads], heads)
        return 2

    def descend(self, step, particle, choice):
        particle += [choice, choice * (step == 0)]
