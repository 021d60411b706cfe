"""Short Python scripts, on the public names, that reproduce what a lab shows."""

import dataclasses
import math
import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np

import smc_core

_IMPORTS = {"nx.": "import networkx as nx", "np.": "import numpy as np"}


def write(inputs: Mapping[str, Any], body: str, results: Mapping[str, str]) -> str:
    """Assign the `inputs`, run `body`, and print `results`, which maps a stat's label to code."""
    lines = [f"{name} = {literal(value)}" for name, value in inputs.items()]
    lines += ["", textwrap.dedent(body).strip(), ""] if body else [""]
    lines += [f"print({label + ':'!r}, {code})" for label, code in results.items()]
    code = "\n".join(lines)
    imports = [line for prefix, line in _IMPORTS.items() if prefix in code]
    head = ['"""Saved from SMC Lab. It prints the numbers of the run\'s last frame."""', ""]
    return "\n".join([*head, *imports, "import smc_core as smc", "", code, ""])


def of_repeats(
    inputs: Mapping[str, Any],
    options: Mapping[str, Any],
    repeats: int,
    one_run: str,
    results: Mapping[str, str],
    setup: str = "",
) -> str:
    """The script of a `repeat_study`. `one_run` is code for a log Ẑ from `options` and `seed`."""
    unseeded = {name: value for name, value in options.items() if name != "seed"}
    task = f"{setup}\n\ndef one_run(seed):\n    return {one_run}\n\n"
    body = f"{task}logs = smc.repeat(one_run, {repeats}, seed={options['seed']})"
    mean = {"log of the mean": "smc.Estimate.of_repeats(logs).log_value"}
    return write({**inputs, "options": unseeded}, body, {**mean, **results})


def literal(value: Any) -> str:
    """Python source for a value, to its last bit. Text only ever appears through `repr`."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return "np.nan" if math.isnan(value) else "np.inf" if value > 0 else "-np.inf"
    if isinstance(value, np.ndarray):
        return f"np.array({literal(value.tolist())})"
    if isinstance(value, list):
        return _joined("[", [literal(item) for item in value], "]")
    if isinstance(value, np.random.SeedSequence):
        return f"smc.child_seed{(value.entropy, *value.spawn_key)}"
    if name := _public_name(type(value)):
        keys = getattr(value, "_fields", ()) or [
            f.name for f in dataclasses.fields(value) if f.init
        ]
        return _joined(f"{name}(", [f"{key}={literal(getattr(value, key))}" for key in keys], ")")
    if isinstance(value, tuple):
        return _joined("(", [literal(item) for item in value], ",)" if len(value) == 1 else ")")
    if isinstance(value, dict):
        return _joined(
            "{", [f"{literal(key)}: {literal(item)}" for key, item in value.items()], "}"
        )
    if hasattr(value, "edges"):
        return f"nx.Graph({literal({node: list(value[node]) for node in value})})"
    if value is None or isinstance(value, int | float | str):
        return repr(value)
    raise TypeError(f"A script cannot hold a {type(value).__name__}.")


def _public_name(kind: type) -> str:
    """How a script spells one of our classes. It is empty for any other."""
    modules = {"smc": smc_core} | {f"smc.{name}": vars(smc_core)[name] for name in smc_core.__all__}
    homes = [name for name, module in modules.items() if getattr(module, kind.__name__, 0) is kind]
    return f"{homes[0]}.{kind.__name__}" if homes else ""


def _joined(opening: str, parts: list[str], closing: str) -> str:
    """On one line if that is short, else filled into indented lines."""
    if sum(len(part) + 2 for part in parts) < 80:
        return opening + ", ".join(parts) + closing
    lines = [""]
    for part in parts:
        if lines[-1] and len(lines[-1]) + len(part) > 88:
            lines.append("")
        lines[-1] += f"{part}, "
    block = textwrap.indent("\n".join(line.rstrip() for line in lines), "    ")
    return f"{opening}\n{block}\n{closing[-1]}"
