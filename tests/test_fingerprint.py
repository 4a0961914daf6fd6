"""The short cut to a function's globals agrees with Python's own disassembler."""

from regretlab.core import fingerprint
from regretlab.core.sources import PACKAGE


def test_the_short_cut_finds_the_same_globals_or_declines():
    many = [f"def f(): return {' + '.join(f'a{n}' for n in range(count))}" for count in (128, 129)]
    odd = ["def f():\n    import os\n    return g", "def f():\n    class A: x = g\n    return h"]
    texts = [*many, *odd, (PACKAGE / "core" / "parts.py").read_text(encoding="utf-8")]
    codes = [code for text in texts for code in fingerprint.code_objects(compile(text, "", "exec"))]
    found = {code: fingerprint._only_globals(code) for code in codes}
    answered = {code: names for code, names in found.items() if names is not None}
    assert len(answered) > len(found) / 2
    for code, names in answered.items():
        assert names == fingerprint.names_in(code)["global"]
        assert not fingerprint.names_in(code)["import"]
