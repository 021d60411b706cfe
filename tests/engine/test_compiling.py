"""Outside models and numba's disk cache."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import smc_core as smc
from smc_core.engine.compiling import CACHE_FOLDER, specialise
from smc_core.engine.particle_loop import particle_loop


def constant_model(log_increment):
    class Twin(NamedTuple):
        n_steps: int

        def start(self, n_particles):
            return np.zeros(n_particles)

        def move(self, step, particles, weights, rng):
            return np.full(len(particles), log_increment)

    return Twin(3)


def test_outside_classes_of_one_name_run_their_own_code_and_stay_out_of_the_cache():
    one, two = constant_model(1.0), constant_model(2.0)
    evidences = [smc.Run(model, 4).advance().log_evidence for model in (one, two, one, two)]
    assert evidences == pytest.approx([3, 6, 3, 6])
    assert specialise(particle_loop, one).signatures
    assert not any(b"constant_model" in index.read_bytes() for index in CACHE_FOLDER.rglob("*.nbi"))


def test_a_change_to_a_callee_in_another_file_is_noticed(tmp_path):
    shutil.copytree(Path(smc.__file__).parent, tmp_path / "smc_core")
    script = (
        "import numpy as np; from smc_core.engine.weights import normalise\n"
        "print(normalise(np.zeros(1), np.zeros(1))[0], len(normalise.stats.cache_hits))"
    )

    def run():
        variables = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONPATH": ""}
        return subprocess.check_output(
            [sys.executable, "-c", script], cwd=tmp_path, env=variables
        ).split()

    assert run() == [b"0.0", b"0"]
    assert run() == [b"0.0", b"1"]
    callee = tmp_path / "smc_core/engine/vector_math.py"
    callee.write_bytes(
        callee.read_bytes().replace(b"if x > 709.0 else value", b"if x > 709.0 else 2.0")
    )
    assert float(run()[0]) == pytest.approx(np.log(2))
