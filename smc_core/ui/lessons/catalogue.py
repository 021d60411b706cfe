"""Lesson files, read and checked. docs/teaching.md describes the format."""

import os
import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from smc_core.errors import InputError
from smc_core.ui.lessons.quoting import Claim, quotes
from smc_core.ui.paths import ASSETS
from smc_core.ui.settings import as_text

_KINDS = {
    str: "text",
    int: "a whole number",
    bool: "true or false",
    list: "a list",
    dict: "a table",
}
_REQUIRED = {
    **dict.fromkeys(["title", "lab", "question", "explanation", "try"], str),
    **{"choices": list, "answer": int},
}
_OPTIONAL: dict[str, Any] = {"settings": {}, "runs": [], "claims": [], "seeds": 20}
_OPTIONAL_IN_RUN: dict[str, Any] = {"settings": {}, "note": "", "pin": True}


@dataclass(frozen=True)
class LessonRun:
    name: str
    label: str
    settings: dict[str, str]  # as in a link
    note: str = ""  # shown once it has ended, if another run follows
    pin: bool = True  # whether the run before it stays in the picture


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    lab: str
    question: str
    choices: list[str]
    answer: str
    runs: list[LessonRun]
    explanation: str
    exercise: str
    claims: list[Claim]
    seeds: int


@dataclass(frozen=True)
class Catalogue:
    lessons: dict[str, Lesson]  # in the order of the course
    faults: dict[str, str]  # what is wrong with each file that is not among them


def catalogue(labs: Collection[str]) -> Catalogue:
    """The lessons in assets/lessons and in the folder SMC_LAB_LESSONS, in order of file name."""
    folders = filter(None, [ASSETS / "lessons", os.environ.get("SMC_LAB_LESSONS")])
    paths = [path for folder in folders for path in Path(folder).glob("[!.]*.toml")]
    found = Catalogue({}, {})
    for path in sorted(paths, key=lambda path: path.name):
        name = re.sub(r"^\d+[a-z]?-", "", path.stem)
        try:
            if name in found.lessons:
                raise InputError(f"An earlier file already has the name “{name}”.")
            found.lessons[name] = parse(name, path.read_text("utf-8-sig"), tuple(labs))
        except (OSError, ValueError) as error:
            found.faults[name] = f"The lesson file {path.name} cannot be used. {error}"
    return found


@lru_cache(256)
def parse(name: str, text: str, labs: tuple[str, ...]) -> Lesson:
    table = _checked(tomllib.loads(text), _REQUIRED, _OPTIONAL, "the lesson")
    if table["lab"] not in labs:
        raise InputError(f"There is no lab “{table['lab']}”; use one of {', '.join(labs)}.")
    choices, claims = _items(table, "choices", str), _items(table, "claims", str)
    if len(choices) < 2 or not 1 <= table["answer"] <= len(choices):
        raise InputError("Give two or more choices, and the answer's place among them, from 1.")
    runs = _runs(table)
    names = [run.name for run in runs]
    _check_quotes(table["question"] + "".join(choices), [])
    _check_quotes("".join([table["explanation"], table["try"], *claims]), names)
    for done, run in enumerate(runs, 1):
        _check_quotes(run.note, names[:done])
    return Lesson(
        name=name,
        title=table["title"],
        lab=table["lab"],
        question=table["question"],
        choices=choices,
        answer=choices[table["answer"] - 1],
        runs=runs,
        explanation=table["explanation"],
        exercise=table["try"],
        claims=[Claim(claim) for claim in claims],
        seeds=max(table["seeds"], 1),
    )


def _runs(table: dict[str, Any]) -> list[LessonRun]:
    runs = []
    for entry in _items(table, "runs", dict):
        run = _checked(entry, {"name": str, "label": str}, _OPTIONAL_IN_RUN, "a run")
        run["settings"] = _texts(table["settings"] | run["settings"])
        runs.append(LessonRun(**run))
    names = {run.name for run in runs if re.fullmatch(r"\w+", run.name)}
    if len(names) < len(runs):
        raise InputError("Each run needs a name of its own, in one word.")
    return runs or [LessonRun("", "", _texts(table["settings"]))]


def _texts(values: dict[str, Any]) -> dict[str, str]:
    return {key: as_text(value) for key, value in values.items()}


def _checked(
    table: dict[str, Any], required: dict[str, type], optional: dict[str, Any], where: str
) -> dict[str, Any]:
    kinds = required | {key: type(default) for key, default in optional.items()}
    for key, value in table.items():
        if key not in kinds:
            raise InputError(f"“{key}” means nothing in {where}; use {', '.join(kinds)}.")
        if type(value) is not kinds[key]:
            raise InputError(f"“{key}” must be {_KINDS[kinds[key]]}.")
    if missing := [key for key in required if key not in table]:
        raise InputError(f"“{missing[0]}” is missing from {where}.")
    return optional | table


def _items(table: dict[str, Any], key: str, kind: type) -> list[Any]:
    if not all(isinstance(item, kind) for item in table[key]):
        raise InputError(f"Each of the “{key}” must be {_KINDS[kind]}.")
    return table[key]


def _check_quotes(text: str, finished: list[str]) -> None:
    for quote in quotes(text):
        if quote.run not in finished:
            whose = f"the run “{quote.run}”" if quote.run else "no named run"
            known = ", ".join(name or "the only one, which needs no name" for name in finished)
            raise InputError(
                f"“{quote.stat}” is quoted from {whose}. Runs that have ended by then: "
                f"{known or 'none'}."
            )
