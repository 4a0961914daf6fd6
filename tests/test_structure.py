"""Imports go one way, and the general packages know no family, source or claim by name."""

import ast
import pkgutil
import re

import pytest

from regretlab.core.families import families, family_keys, sources
from regretlab.core.sources import PACKAGE, imported_names
from regretlab.core.verdicts import FEASIBILITY
from regretlab.study.registry import Registry

LAYERS = ["core", "jit", "results", "study", "search", "render", "pipeline"]
DEFINITIONS = Registry().definitions
# A family's name counts anywhere, and an author's wherever it is no part of a longer word.
AUTHORS = [rf"(?<![a-z]){name.rstrip('0123456789')}(?![a-z])" for name in sources()]
FOLDERS = re.compile("|".join([*families(), *AUTHORS]))
# Many a part is named by a plain word, so that counts only as a whole string. Every family states
# feasibility under one name, which is part of the rule for verdicts.
NAMES = {one.name for one in DEFINITIONS if one.kind in ("claim", "learner", "fault")}
NAMES = NAMES - {FEASIBILITY} | set(family_keys())
# The same words, where they mean something else.
HOMONYMS = {
    "core/directions.py": {"sphere"},  # the shape, on which every family's directions lie
    "core/reach.py": {"targets"},  # of an assignment in Python's syntax tree
    "core/sources.py": {"body"},  # of a statement there
    "study/origin.py": {"targets"},  # of a build in pyproject.toml
}


def files(package, pattern="*.py"):
    return sorted((PACKAGE / package).rglob(pattern))


def imports(file):
    """The packages of regretlab that a file imports, with a source as papers.NAME."""
    package = ".".join(file.parent.relative_to(PACKAGE.parent).parts)
    names = imported_names(ast.parse(file.read_bytes()), package)
    found = (re.match(r"regretlab\.(papers\.\w+|\w+)", name) for name in names)
    return {match[1] for match in found if match}


def words_in_code(text):
    """Its names and strings, but not its comments and docstrings, which may give examples."""
    nodes = list(ast.walk(ast.parse(text)))
    docstrings = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        if id(node) not in docstrings:
            for _, value in ast.iter_fields(node):
                if isinstance(value, str):
                    yield value, isinstance(node, ast.Constant)


def offences(text, is_template=False):
    if is_template:
        quoted = re.findall(r"""["']([\w-]+)["']""", text)
        words = [(text, False), *((word, True) for word in quoted)]
    else:
        words = words_in_code(text)
    found = set()
    for word, is_string in words:
        found.update(FOLDERS.findall(word.lower()))
        found.update(name for name in NAMES if "-" in name and name in word)
        if is_string and word in NAMES:
            found.add(word)
    return found


def test_the_search_finds_each_kind_of_offence():
    code = '"""convex"""\nSphereSetting(x["body"], f"see theorem-1 {luo18}")  # zhang2015'
    assert offences(code) == {"sphere", "body", "theorem-1", "luo"}
    assert offences("<body>{{ a['noise'] }} Zhang", is_template=True) == {"noise", "zhang"}


@pytest.mark.parametrize("package", LAYERS)
def test_a_general_package_names_no_family_source_or_claim(package):
    found = {}
    for file in files(package) + files(package, "*.j2"):
        name = file.relative_to(PACKAGE).as_posix()
        words = offences(file.read_text(encoding="utf-8"), is_template=file.suffix == ".j2")
        found[name] = words - HOMONYMS.get(name, set())
    assert {name: words for name, words in found.items() if words} == {}


def imports_beyond(package, allowed):
    return {file.name: extra for file in files(package) if (extra := imports(file) - set(allowed))}


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_those_before_it(layer):
    assert imports_beyond(layer, LAYERS[: LAYERS.index(layer) + 1]) == {}


@pytest.mark.parametrize("family", families())
def test_a_family_imports_no_other_and_no_source(family):
    assert imports_beyond(family, [*LAYERS[:-1], family]) == {}


@pytest.mark.parametrize("source", sources())
def test_a_source_imports_only_those_that_it_builds_on(source):
    allowed = {source, *getattr(sources()[source], "BUILDS_ON", ())}
    others = {f"papers.{name}" for name in sources() if name not in allowed}
    for file in files(f"papers/{source}"):
        assert not imports(file) & {*others, "pipeline", "cli"}, file.name


@pytest.mark.parametrize("source", sources())
def test_a_source_says_when_it_was_first_released(source):
    """Otherwise a later source could make its claims' bare names ambiguous."""
    assert sources()[source].FIRST_RELEASE >= (0, 1, 0)


def test_every_source_links_to_its_publication():
    unlinked = [name for name, one in sources().items() if not re.search("https?://", one.__doc__)]
    assert unlinked == ["agarwal2010"]  # no address for it has been confirmed yet


@pytest.mark.parametrize("package", ["core", "jit", "study", "pipeline", "convex"])
def test_a_large_package_has_a_map_of_all_its_modules(package):
    folder = PACKAGE / package
    text = ast.get_docstring(ast.parse((folder / "__init__.py").read_bytes()))
    rows = [line for line in text.splitlines() if line.startswith(" ")]
    listed = [name for row in rows for name in re.findall(r"\w+", row.rpartition("  ")[2])]
    assert sorted(listed) == sorted(one.name for one in pkgutil.iter_modules([folder]))
