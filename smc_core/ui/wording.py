"""Numbers as captions and headline figures show them."""

import math


def _typeset(text: str) -> str:
    return text.replace("-", "−").replace("inf", "∞").replace("nan", "none")


def decimal(value: float, places: int = 3) -> str:
    return _typeset(format(value, f"z,.{places}f" if abs(value) < 1e9 else ".4g"))


def amount(value: float, digits: int = 3) -> str:
    """To significant digits, but a large whole part is written out."""
    return _typeset(
        format(value, ",.0f" if 10 ** (digits - 1) <= abs(value) < 1e8 else f".{digits}g")
    )


def measured(value: float, sd: float) -> str:
    """To about a tenth of its standard deviation."""
    if not sd > 1e-7:
        return amount(value, 4)
    return decimal(value, min(max(1 - math.floor(math.log10(sd)), 0), 8))


def share(value: float) -> str:
    return f"{value:.1%}" if value < 0.9995 else "100%"


def ratio(log_ratio: float) -> str:
    if abs(log_ratio) < 2:
        return f"{math.exp(log_ratio):#.3g} times"
    if abs(log_ratio) < 9:
        return f"{amount(math.exp(log_ratio))} times"
    return f"10^{decimal(log_ratio / math.log(10), 1)} times"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
