"""Reads the reflection data that every Go program carries: struct fields, their types and their tags.

Only this says which fields are pointers and which are `omitempty`, and so when a zero value appears on the wire.
It reads the position-independent 64-bit ELF programs that conda-forge builds with Go 1.24 and 1.25.
"""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

KINDS = {1: "bool", 2: "int64", 5: "int32", 6: "int64", 8: "byte", 10: "int32", 11: "int64", 14: "float"} | {
    20: "interface",
    21: "map",
    22: "pointer",
    23: "slice",
    24: "string",
    25: "struct",
}
HEADER_SIZE = 48
EXTRA_SIZE = {"pointer": 8, "slice": 8, "struct": 32, "interface": 32, "map": 64}
HAS_PACKAGE, NAMED = 1, 4


class Program:
    """The memory image of a program's read-only data, with its relocations applied."""

    def __init__(self, path: Path) -> None:
        self.data = bytearray(path.read_bytes())
        table = struct.unpack_from("<Q", self.data, 0x28)[0]
        size, count, names_at = struct.unpack_from("<HHH", self.data, 0x3A)
        headers = [struct.unpack_from("<IIQQQQ", self.data, table + n * size) for n in range(count)]
        names = headers[names_at][4]
        self.sections = {
            self.data[names + name : self.data.index(0, names + name)].decode(): (address, offset, length)
            for name, _, _, address, offset, length in headers
        }
        self.types, offset, length = self.sections[".data.rel.ro"]
        self.shift = self.types - offset
        for target, _, value in struct.iter_unpack("<QQq", self._section(".rela")):
            if self.types <= target < self.types + length:
                struct.pack_into("<q", self.data, target - self.shift, value)

    def _section(self, name: str) -> bytearray:
        _, offset, length = self.sections[name]
        return self.data[offset : offset + length]

    def read(self, layout: str, address: int) -> int:
        return struct.unpack_from("<" + layout, self.data, address - self.shift)[0]

    def name(self, address: int) -> tuple[str, str]:
        """A name and its tag."""
        name, end = self._text(address + 1)
        return name, self._text(end)[0] if self.read("B", address) & 2 else ""

    def _text(self, address: int) -> tuple[str, int]:
        length = bits = 0
        while True:
            byte = self.read("B", address)
            length, bits, address = length | (byte & 0x7F) << bits, bits + 7, address + 1
            if byte < 0x80:
                return self.data[address - self.shift : address - self.shift + length].decode(), address + length

    def structs(self) -> Iterator["GoType"]:
        for (offset,) in struct.iter_unpack("<i", self._section(".data.rel.ro.typelink")):
            linked = GoType(self, self.types + offset)
            if linked.kind == "pointer" and linked.element.kind == "struct" and linked.element.package:
                yield linked.element


@dataclass(frozen=True)
class GoType:
    program: Program
    address: int

    @property
    def kind(self) -> str:
        return KINDS.get(self.program.read("B", self.address + 23) & 0x1F, "other")

    @property
    def element(self) -> "GoType":
        skip_key = 8 if self.kind == "map" else 0
        return GoType(self.program, self.program.read("Q", self.address + HEADER_SIZE + skip_key))

    @property
    def name(self) -> str:
        return self._name_at(self.address + 40).rpartition(".")[2]

    @property
    def package(self) -> str:
        """The import path; empty for a type without a name."""
        flags = self.program.read("B", self.address + 20)
        return self._name_at(self._uncommon) if flags & NAMED and flags & HAS_PACKAGE else ""

    @property
    def methods(self) -> set[str]:
        count, offset = self.program.read("H", self._uncommon + 4), self.program.read("I", self._uncommon + 8)
        return {self._name_at(self._uncommon + offset + 16 * n) for n in range(count)}

    def fields(self) -> Iterator[tuple["GoType", dict[str, str]]]:
        """The type and the tags of each field."""
        first, count = (self.program.read("Q", self.address + HEADER_SIZE + n) for n in (8, 16))
        for at in range(first, first + 24 * count, 24):
            _, tag = self.program.name(self.program.read("Q", at))
            yield GoType(self.program, self.program.read("Q", at + 8)), dict(re.findall(r'(\w+):"([^"]*)"', tag))

    @property
    def _uncommon(self) -> int:
        return self.address + HEADER_SIZE + EXTRA_SIZE.get(self.kind, 0)

    def _name_at(self, address: int) -> str:
        offset = self.program.read("i", address)
        return self.program.name(self.program.types + offset)[0] if offset else ""
