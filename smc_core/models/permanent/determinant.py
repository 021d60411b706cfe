"""α = −1, where the α-permanent is (−1)ⁿ det A and elimination does it at any size."""

from fractions import Fraction

import numpy as np

from smc_core.engine.compiling import kernel
from smc_core.engine.progress import checkpoint
from smc_core.models.permanent.residues import moduli, reconstruct, reduce, times_modulo
from smc_core.models.permanent.scaling import exponential


def in_floats(matrix: np.ndarray, alpha: float) -> Fraction:
    sign, log_size = np.linalg.slogdet(-matrix)
    return int(sign) * exponential(log_size) if sign else Fraction(0)


def in_integers(whole: np.ndarray, alpha: Fraction, n_moduli: int) -> int:
    residues = []
    for k, modulus in enumerate(moduli(n_moduli)):
        table, residue = reduce(-whole, modulus), 1
        for column in range(len(table)):
            checkpoint("Eliminating", (k + column / len(table)) / n_moduli)
            row = column + int((table[column:, column] != 0).argmax())
            if row != column:
                table[[row, column]], residue = table[[column, row]], -residue
            pivot = int(table[column, column])
            residue = residue * pivot % modulus
            if not residue:
                break
            _eliminate(table, column, float(pow(pivot, -1, modulus)), float(modulus))
        residues.append(residue)
    return reconstruct(residues)


@kernel
def _eliminate(table: np.ndarray, column: int, pivot_inverse: float, modulus: float) -> None:
    inverse, pivot_row = 1 / modulus, table[column, column:]
    for row in range(column + 1, len(table)):
        entries = table[row, column:]
        factor = times_modulo(entries[0], pivot_inverse, modulus, inverse)
        for j in range(len(entries)):
            entry = entries[j] - times_modulo(factor, pivot_row[j], modulus, inverse)
            entries[j] = entry - modulus * np.rint(entry * inverse)
