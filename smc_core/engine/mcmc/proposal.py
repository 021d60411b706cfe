"""Where a chain tries to go next, in the priors' normal scores. It changes only in warm-up.

At first it is a random walk that stretches along each accepted step and shrinks along each refused
one, which finds the posterior's scale whatever that is. Then it is fitted to the chains' draws: a
walk with 2.38²/d times their covariance, mixed with leaps to independent draws from a Student t.
The fit ignores the acceptance rate, since noise in log Ẑ lowers that however short the steps are.
"""

import math

import numpy as np

_ACCEPTANCE = 0.3
_FREEDOM = 5  # of the t: its tails must outlast the posterior's
_LEAP_WIDTH = 1.1


class Proposal:
    def __init__(self, dimension: int) -> None:
        self.root = 0.5 * np.eye(dimension)  # of the walk's covariance
        self.leap_share = 0.0
        self._centre, self._spread, self._whiten = np.zeros(dimension), self.root, self.root
        self._noise, self._leapt, self._lessons = np.zeros(dimension), False, 0
        self._reach = np.full((2, 2), 1e-9)  # walk and leap: squared distance moved, and tries

    def draw(self, point: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, float]:
        """A candidate, and log q(point | candidate) − log q(candidate | point)."""
        self._noise = noise = rng.standard_normal(len(point))
        self._leapt = rng.random() < self.leap_share
        if not self._leapt:
            return point + self.root.dot(noise), 0.0
        noise *= math.sqrt(_FREEDOM / rng.chisquare(_FREEDOM))
        back = self._whiten.dot(point - self._centre)
        ratio = (_FREEDOM + noise.dot(noise)) / (_FREEDOM + back.dot(back))
        return self._centre + self._spread.dot(noise), (_FREEDOM + len(point)) / 2 * math.log(ratio)

    def stretch(self, chance: float) -> None:
        """Lengthen or shorten the walk along its latest step, which had this chance."""
        self._lessons += 1
        gain = (1 + self._lessons / (10 * len(self.root) + 1)) ** -0.6
        along = self._noise / math.sqrt(self._noise.dot(self._noise))
        growth = math.expm1(gain * (chance - _ACCEPTANCE))
        self.root = self.root + growth * np.outer(self.root.dot(along), along)

    def score(self, step: np.ndarray, chance: float) -> None:
        """Note how far the latest candidate would have moved the chain."""
        distance = self._whiten.dot(step)
        self._reach[int(self._leapt)] += chance * distance.dot(distance), 1


def fit_proposals(proposals: list[Proposal], scores: np.ndarray, leaps: bool) -> None:
    """Fit every chain's proposal to all their recent `scores`, of shape (chains, draws, d)."""
    dimension, centre = scores.shape[2], scores.mean(axis=(0, 1))
    walk_scale = 2.38**2 / dimension
    # Chains that hardly moved say little, so the proposals they had count as a few moves each.
    n_moves = np.diff(scores, axis=1).any(axis=2).sum()
    trust = n_moves / (n_moves + 10 * dimension)
    before = np.mean([old.root @ old.root.T for old in proposals], axis=0) / walk_scale

    def root_about(middle: np.ndarray) -> np.ndarray:
        offsets = (scores - middle).reshape(-1, dimension)
        return np.linalg.cholesky(trust * offsets.T @ offsets / len(offsets) + (1 - trust) * before)

    root = math.sqrt(walk_scale) * root_about(scores.mean(axis=1, keepdims=True))
    spread = _LEAP_WIDTH * root_about(centre)
    distances, tries = sum(old._reach for old in proposals).T  # type: ignore[union-attr]
    walk, leap = (distances / tries) ** 2 + 1e-12
    for proposal in proposals:
        proposal.root, proposal._centre, proposal._spread = root, centre, spread
        proposal._whiten = np.linalg.inv(spread)
        proposal.leap_share = float(np.clip(leap / (walk + leap), 0.2, 0.9)) if leaps else 0.0
        proposal._reach.fill(1e-9)
