"""The family tree of a run's current particles.

Extinct lines are pruned as the tree grows, which keeps about N log N nodes however long the run.
"""

from dataclasses import dataclass

import numpy as np

from smc_core.ui.figures import spaced

_LINES = 24
_COLUMNS = 30


@dataclass
class _Generation:
    step: int
    places: np.ndarray  # of those with living descendants, from 0 to 1 across their cloud
    parents: np.ndarray  # indices into the generation before


class Genealogy:
    def __init__(self) -> None:
        self._generations: list[_Generation] = []
        self._indices = np.arange(0)  # the newest generation's rows in the cloud
        self._step = 0

    @property
    def n_founders(self) -> int:
        """How many of the first particles still have descendants."""
        return len(self._generations[0].places)

    def grow(self, step: int, origins: np.ndarray, alive: np.ndarray) -> None:
        """`origins` gives each particle's row in the cloud of the previous call."""
        indices, before = np.flatnonzero(alive), self._step
        self._step = step
        if np.array_equal(indices, self._indices) and np.array_equal(origins[indices], indices):
            return
        if self._generations and self._generations[-1].step < before:
            places = self._generations[-1].places
            self._generations.append(_Generation(before, places, np.arange(len(places))))
        rank = np.zeros(len(origins), int)
        rank[self._indices] = np.arange(len(self._indices))
        places = (np.arange(len(indices)) + 0.5) / len(indices)
        self._generations.append(_Generation(step, places, rank[origins[indices]]))
        self._indices = indices
        self._prune()

    def _prune(self) -> None:
        for young, old in zip(self._generations[:0:-1], self._generations[-2::-1], strict=True):
            fertile = np.zeros(len(old.places), bool)
            fertile[young.parents] = True
            if fertile.all():
                return
            young.parents = (fertile.cumsum() - 1)[young.parents]
            old.places, old.parents = old.places[fertile], old.parents[fertile]

    def outline(self) -> dict[str, np.ndarray]:
        """The lines of a few particles spread across the cloud, as one trace."""
        members = spaced(len(self._indices), _LINES)
        steps, places = [self._step], [self._generations[-1].places[members]]
        drawn = set(spaced(len(self._generations), _COLUMNS).tolist())
        for number in reversed(range(len(self._generations))):
            generation = self._generations[number]
            if number in drawn:
                steps.append(generation.step)
                places.append(generation.places[members])
            members = generation.parents[members]
        x, y = np.tile(steps, (len(members), 1)), np.array(places).T.round(3)
        # A line is drawn up to the point where it joins its neighbour's.
        joined = np.zeros(y.shape, bool)
        joined[1:, 1:] = (y[1:] == y[:-1])[:, :-1]
        gap = np.full((len(y), 1), np.nan)
        shown = np.c_[~joined, np.ones(len(y), bool)]
        return {"x": np.c_[x, gap][shown], "y": np.c_[y, gap][shown]}
