"""The text of a refusal or a failure. It is apart from Numba, which is slow to import."""

import re

from regretlab.core.notices import Uncompiled

KEEP_STATE = "it changes a global or class attribute: keep state in self, set up in __init__"
NOT_WHOLE = "a float goes where whole numbers began: write 0.0, not 0"
NOT_BOOLEAN = "a number goes where True or False began: use one or the other"
CANNOT = "this cannot be compiled"
REFUSAL = re.compile(rf"<at (.+), line (\d+): {CANNOT} \((.*)\)>")
BEGAN_WHOLE = re.compile(r"self\.(\w+) began as a whole number, and gets a float")
TOO_LARGE = "this whole number needs more than 64 bits: compute with floats, as in float(n)"
FRACTION_FOR_WHOLE = "a negative power gave a fraction where whole numbers began: write 0.0, not 0"
_OUTGROWN = re.compile(
    r"self\.\w+ (changes shape|overlaps another attribute's array: .*)"
    f"|{re.escape(TOO_LARGE)}|{re.escape(FRACTION_FOR_WHOLE)}"
)
_PLAINER = {
    r"Untyped global name '(\w+)'.*": r"Numba does not know `\1`",
    r"Unknown attribute '(\w+)' of type Module\(<module '([\w.]+)'.*": r"Numba has no \2.\1",
    r"Unknown attribute '(\w+)' of type (list|tuple) as .*": r"it calls `\1` on a \2 attribute",
    r"Unknown attribute '(\w+)' of type array.*": r"Numba's arrays have no `\1`",
    r"it cannot do (?:array_)?(\w+)\(.*\b(\w+)=.*": r"Numba's `\1` does not take `\2` like this",
}


def refusal_text(file: str, line: int, reason: str) -> str:
    return f"<at {file}, line {line}: {CANNOT} ({reason})>"


def reason_in(message: str) -> str:
    """Numba reports the innermost failure first, among pages about everything that called it."""
    message = re.sub(r"\x1b\[\d+m", "", message)
    noise = ("Failed in", "- Resolution", "During", "File ")
    lines = [line.strip() for line in message.splitlines() if line.strip()]
    reason = next((line for line in lines if not line.startswith(noise)), "")
    if reason.startswith("No implementation") and (call := re.search(r">>> (.*)", message)):
        reason = f"it cannot do {call[1]}"
    for pattern, plainer in _PLAINER.items():
        if found := re.fullmatch(pattern, reason):
            return found.expand(plainer)
    return reason[:160]


def why_outgrown(error: Exception) -> Uncompiled | None:
    """The user's line, if only compiled code has this error there, and Python could go on."""
    place = vars(error)
    if "lineno" in place and _OUTGROWN.fullmatch(str(error)):
        return Uncompiled(place["filename"], place["lineno"], str(error))
    return None


def mark_moment(error: Exception, game: object, steps: int) -> None:
    """Notes on an error how far its game had come. Unless the game says so, a step is a round."""
    moment = getattr(game, "moment", None)
    vars(error)["moment"] = moment() if moment else f"in round {steps + 1:,}"


def moment_of(error: BaseException) -> str:
    return vars(error).get("moment", "")
