"""The shell of simulated containers: POSIX `sh` and busybox's everyday commands, on cluster time and files in memory.

tree-sitter-bash parses a script, and generators evaluate it, so a run stops wherever it has to wait and can be saved
there. Nothing here touches the host. Whatever only the real image or the network could answer raises `Unknown`.

All text in this package is bytes, held as one Latin-1 character for each. `to_shell` and `from_shell` convert.
"""


def to_shell(text: str) -> str:
    return text.encode(errors="replace").decode("latin-1")


def from_shell(text: str) -> str:
    return text.encode("latin-1").decode(errors="replace")
