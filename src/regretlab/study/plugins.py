"""Runs plug-ins and the modules that they import, always from their source as it is now."""

import contextlib
import importlib
import linecache
import sys
import traceback
import types
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from typing import Any

from regretlab.core.errors import InputError, under
from regretlab.core.packages import PLUGIN_PREFIX, is_library_file, is_users
from regretlab.core.reach import Loaded
from regretlab.core.reads import Recording
from regretlab.study.blame import blame

_loads: dict[tuple[Path, ...], Loaded] = {(): Loaded()}


class _SourceLoader(SourceFileLoader):
    """Never uses bytecode, which outlives an edit made within the same second."""

    def get_code(self, fullname: str) -> types.CodeType:
        source = _finder.loaded.sources[self.path] = self.get_data(self.path)
        linecache.checkcache(self.path)
        return self.source_to_code(source, self.path)


@dataclass
class _Finder:
    """Gives that loader to the user's modules that lie beside a plug-in or that one imports."""

    loaded: Loaded = field(default_factory=Loaded)
    folders: list[Path] = field(default_factory=list)
    added_to_path: list[str] = field(default_factory=list)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target)
        if spec and spec.origin and type(spec.loader) is SourceFileLoader:
            is_users_file = not is_library_file(spec.origin) and not name.startswith("regretlab.")
            if is_users_file and (self.is_beside(name, spec.origin) or _called_by_plugin()):
                spec.loader = _SourceLoader(name, spec.origin)
        return spec

    def is_beside(self, name: str, file: str) -> bool:
        stems = [folder.joinpath(*name.split(".")) for folder in self.folders]
        return any(Path(file) in (stem.with_suffix(".py"), stem / "__init__.py") for stem in stems)

    def start_afresh(self, folders: list[Path], loaded: Loaded) -> None:
        if self not in sys.meta_path:
            sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        self.folders, self.loaded = folders, loaded
        forgotten = set()
        for name, module in list(sys.modules.items()):
            scope = getattr(module, "__dict__", {})
            file = str(scope.get("__file__"))
            is_candidate = not is_library_file(file) and is_users(name)
            if is_candidate and (_is_from_source(scope) or self.is_beside(name, file)):
                forgotten.add(name.partition(".")[0])
        for name in list(sys.modules):
            if name.partition(".")[0] in forgotten - {"__main__"}:
                del sys.modules[name]
        sys.path[:] = [entry for entry in sys.path if entry not in self.added_to_path]
        self.added_to_path = [str(folder) for folder in folders if str(folder) not in sys.path]
        sys.path += self.added_to_path
        importlib.invalidate_caches()


_finder = _Finder()


def _is_from_source(scope: dict[str, Any]) -> bool:
    return isinstance(scope.get("__loader__"), _SourceLoader)


def _called_by_plugin() -> bool:
    for frame, _ in traceback.walk_stack(None):
        name = str(frame.f_globals.get("__name__"))
        if name.startswith(PLUGIN_PREFIX) or _is_from_source(frame.f_globals):
            return True
    return False


def load_plugins(paths: Sequence[Path], folder: Path) -> Loaded:
    """Runs the files in `paths` afresh, and notes what they read. `folder` is the study's."""
    loaded = _loads[tuple(paths)] = Loaded(folder, Path.cwd())
    if not paths:
        return loaded
    _finder.start_afresh([path.absolute().parent for path in paths], loaded)
    recording = Recording()
    for number, path in enumerate(paths):
        with under("plugins", number):
            try:
                source = loaded.sources[str(path)] = path.read_bytes()
            except OSError as error:
                raise InputError(f"cannot read {path}: {error.strerror}") from None
            module = types.ModuleType(f"{PLUGIN_PREFIX}{number}")
            module.__file__ = str(path)
            sys.modules[module.__name__] = module
            linecache.checkcache(str(path))
            with blame(), contextlib.chdir(loaded.start), recording.active():
                exec(compile(source, str(path), "exec"), vars(module))
            loaded.modules.append(module)
    everything = list(sys.modules.values())
    loaded.helpers += [one for one in everything if _is_from_source(getattr(one, "__dict__", {}))]
    loaded.reads.update(recording.states())
    return loaded


def last_load(paths: Sequence[Path]) -> Loaded:
    """What `load_plugins` last found for these files."""
    return _loads[tuple(paths)]
