"""Each peer's best time and its value. Needs qc-permanent and thewalrus."""

import json
import sys
from functools import partial
from timeit import repeat

import numpy as np
import permanent
import thewalrus

METHODS = {
    "qc-permanent opt": permanent.opt,
    "qc-permanent glynn": permanent.glynn,
    "qc-permanent ryser": permanent.ryser,
    "thewalrus bbfg": thewalrus.perm,
    "thewalrus ryser": partial(thewalrus.perm, method="ryser"),
}


def measure(method, matrix):
    method(np.ones((5, 5)))
    values, times = [], 5 if len(matrix) < 22 else 1
    seconds = repeat(lambda: values.append(method(matrix)), number=1, repeat=times)
    return min(seconds), float(values[0])


problem = json.load(sys.stdin)
matrix = np.array(problem["matrix"])
print(json.dumps({name: measure(METHODS[name], matrix) for name in problem["only"] or METHODS}))
