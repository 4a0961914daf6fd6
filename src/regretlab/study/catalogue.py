"""The text of `regretlab list`."""

import textwrap
import typing
from pathlib import Path
from typing import Any

from regretlab.core.errors import InputError, unknown
from regretlab.core.parts import REQUIRED, Definition
from regretlab.study.registry import Registry

_HEADINGS = {
    "learner": "learners",
    "loss": "losses",
    "targets": "targets",
    "noise": "noise",
    "body": "bodies",
    "claim": "claims",
    "fault": "faults",
}


def _option(name: str, annotation: Any, default: Any) -> str:
    if typing.get_origin(annotation) is typing.Literal:
        return f"{name}={'|'.join(typing.get_args(annotation))}"
    if default is REQUIRED:
        return f"{name} (required)"
    shown = (
        {None: "auto", True: "true", False: "false"}.get(default)
        if type(default) in (bool, type(None))
        else None
    )
    numbers = list(default) if isinstance(default, tuple) else default
    return f"{name}={shown or (f'{default:.4g}' if isinstance(default, float) else numbers)}"


def _entry(definition: Definition) -> str:
    options = ", ".join(_option(name, *rest) for name, rest in definition.options.items())
    notes = [definition.summary]
    if definition.kind == "claim":
        learners = " or ".join(definition.traits["learners"]) or "any learner"
        notes.append(f"[{definition.traits['kind']}; for {learners}]")
    if bodies := definition.traits.get("bodies"):
        notes.append(f"[in the {' or '.join(bodies)}]")
    text = textwrap.fill(" ".join(notes), 96, initial_indent=" " * 6, subsequent_indent=" " * 6)
    return f"  {definition.name}{'    ' * bool(options)}{options}\n{text}".rstrip()


def catalogue(plugins: list[Path], word: str | None) -> str:
    registry, blocks = Registry(plugins), []
    for role, heading in _HEADINGS.items():
        for family in ("sphere", "convex"):
            entries = [
                _entry(definition)
                for name, definition in registry.named(role, family).items()
                if word is None or word in (role, heading, family) or word in name
            ]
            if entries:
                blocks.append("\n".join([f"{heading} ({family} family)", *entries]))
    if not blocks:
        names = [definition.name for definition in registry.definitions]
        raise InputError(unknown("kind or name", word, [*_HEADINGS.values(), *names]))
    return "\n\n".join(blocks)
