"""The choices that are made when a cluster starts."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Settings:
    nodes: int = 3
    seed: int | None = None
    pace: Literal["instant", "real"] = "instant"
    frozen: bool = False
    openshift: bool = True
    controllers: bool = True
    disabled_controllers: frozenset[str] = frozenset()
