"""An answer with its error, and the averaging of independent runs that gives one.

R unbiased runs Ẑ₁…Ẑ_R are averaged as values, not as logarithms, and zeros count. The standard
error of the log of their mean is, to first order, s.d.(Ẑ) / (√R mean(Ẑ)). That figure can be
trusted only while the runs agree: once a few of them carry the mean, the large values that would
correct it have not been seen, and both it and its error come out too low.
"""

import math
from dataclasses import dataclass, replace
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

MIN_REPEATS = 8
MAX_RELATIVE_SPREAD = 0.75


@dataclass(frozen=True)
class Estimate:
    """A value that may be far outside the range of a float.

    `log_value` is the log of its absolute value, and `std_error` is the error of that log.
    When `reliable`, the truth lies within three standard errors in at least 95% of such runs.
    Otherwise `doubt` says why not.
    """

    log_value: float
    std_error: float = 0.0
    exact: bool = False
    method: str = ""
    doubt: str = ""
    sign: int = 1
    known_value: int | float | None = None  # where going through the logarithm would lose digits

    @classmethod
    def of_exact(cls, value: int | float | Fraction, method: str = "exact") -> Self:
        """An exact value. A fraction may be beyond the range of a float."""
        ratio = Fraction(value)
        if ratio == 0:
            return cls(-math.inf, exact=True, method=method, sign=0, known_value=0)
        log_value = math.log(abs(ratio.numerator)) - math.log(ratio.denominator)
        known = value if isinstance(value, int) else float(ratio) if abs(log_value) < 700 else None
        sign = 1 if ratio > 0 else -1
        return cls(log_value, exact=True, method=method, sign=sign, known_value=known)

    @classmethod
    def of_repeats(cls, log_values: ArrayLike, method: str = "") -> Self:
        """The mean of independent unbiased runs, given their logarithms."""
        logs = np.asarray(log_values, float)
        peak = float(logs.max())
        if peak == -math.inf:
            return cls(peak, math.inf, method=method, doubt="every particle died in every run")
        values = np.exp(logs - peak)
        spread = float(values.std(ddof=1) / values.mean()) if len(logs) > 1 else math.inf
        doubt = ""
        if len(logs) < MIN_REPEATS:
            doubt = f"fewer than {MIN_REPEATS} runs cannot show their own error"
        elif spread > MAX_RELATIVE_SPREAD:
            doubt = "the runs disagree so much that a few of them carry the mean"
        log_mean = peak + math.log(values.mean())
        return cls(log_mean, spread / math.sqrt(len(logs)), method=method, doubt=doubt)

    @property
    def reliable(self) -> bool:
        return not self.doubt

    @property
    def value(self) -> int | float:
        """A Python int where that is exact. Beyond the range of a float it is 0 or ±∞."""
        if self.known_value is not None:
            return self.known_value
        with np.errstate(over="ignore"):
            return self.sign * float(np.exp(self.log_value))

    def scaled(self, log_factor: float) -> Self:
        return replace(self, log_value=self.log_value + log_factor, known_value=None)

    def doubted(self, reason: str) -> Self:
        return replace(self, doubt=reason)

    def digits(self) -> str:
        """The value as text: an integer in full if it fits on a line, else to sensible digits."""
        if isinstance(self.known_value, int) and self.log_value < 100:
            return f"{self.known_value:,}"
        if self.log_value == -math.inf:
            return "0"
        significant = 10 if self.exact else 5
        if abs(self.log_value) < 700:
            rounded = float(f"{self.value:.{significant}g}")
            return f"{rounded:,.10g}" if abs(rounded) < 1e10 else f"{rounded:.{significant}g}"
        wide = Context(significant, Emin=MIN_EMIN, Emax=MAX_EMAX)
        return f"{'-' * (self.sign < 0)}{Decimal(self.log_value).exp(wide).normalize(wide):g}"

    def __str__(self) -> str:
        if self.exact:
            return f"{self.digits()} (exact)"
        text = f"{self.digits()} (log {self.log_value:.4f} ± {self.std_error:.2g})"
        return f"{text}, probably too low: {self.doubt}" if self.doubt else text
