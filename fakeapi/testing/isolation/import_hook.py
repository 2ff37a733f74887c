"""Acts on modules of other packages without importing them."""

import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Action = Callable[[str, ModuleType], None]


@contextmanager
def for_each(names: Collection[str], action: Action) -> Iterator[None]:
    """Acts now on those that are imported, and within the block on the others, before their importers see them."""
    imported = {name: module for name in names if (module := sys.modules.get(name))}
    sys.meta_path.insert(0, finder := _Finder(names, action))
    try:
        for name, module in imported.items():
            action(name, module)
        yield
    finally:
        sys.meta_path[:] = [other for other in sys.meta_path if other is not finder]


class _Finder:
    def __init__(self, names: Collection[str], action: Action) -> None:
        self._names, self._action = names, action

    def find_spec(self, name: str, path: Any, target: ModuleType | None = None) -> ModuleSpec | None:
        if name in self._names:
            for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
                if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)):
                    spec.loader = _Loader(spec, self._action)  # type: ignore[assignment]
                    return spec
        return None


class _Loader:
    def __init__(self, spec: ModuleSpec, action: Action) -> None:
        self._spec, self._action = spec, action
        self._loader: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self._spec.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        self._action(self._spec.name, module)
