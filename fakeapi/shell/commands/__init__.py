"""The commands that the shell knows. They follow busybox, and an option that they lack is unknown."""

from . import archive, builtins, conditions, editors, files, formatting, system, text
from .call import BUILTINS, PROGRAMS

__all__ = ["BUILTINS", "PROGRAMS", "SPECIAL"]

MODULES = (archive, builtins, conditions, editors, files, formatting, system, text)
"""Importing these fills the tables."""
SPECIAL = (
    ":",
    ".",
    "break",
    "continue",
    "eval",
    "exec",
    "exit",
    "export",
    "readonly",
    "return",
    "set",
    "shift",
    "trap",
)
"""POSIX's special built-ins: assignments before one last, and a failed redirection ends the shell."""
