"""`semver('1.2.3')` and its methods. Upstream: k8s.io/apiserver/pkg/cel/library/semverlib.go."""

import re
from dataclasses import dataclass
from typing import ClassVar

from fakeapi.meta.field import quote

from .. import types
from ..errors import CelError
from ..functions import declare, scans_first, succeeds


@dataclass(frozen=True, order=True)
class Semver:
    """The fields are in the order of precedence. Build metadata has none, and is dropped."""

    TYPE: ClassVar = types.opaque("semver", "kubernetes.Semver").name
    major: int
    minor: int
    patch: int
    is_release: bool
    prerelease: tuple[tuple[bool, int | str], ...]


def _number(text: str, part: str) -> int:
    if not re.fullmatch("[0-9]*", text):
        raise CelError(f"Invalid character(s) found in {part} number {quote(text)}")
    if len(text) > 1 and text[0] == "0":
        raise CelError(f"{part.title()} number must not contain leading zeroes {quote(text)}")
    if not text or len(text) > 20 or int(text) >= 2**64:
        raise CelError(
            f"strconv.ParseUint: parsing {quote(text)}: {'value out of range' if text else 'invalid syntax'}"
        )
    return int(text)


def _word(text: str, part: str) -> str:
    if not text:
        raise CelError("Prerelease is empty" if part == "prerelease" else "Build meta data is empty")
    if not re.fullmatch("[0-9A-Za-z-]+", text):
        raise CelError(f"Invalid character(s) found in {part} {quote(text)}")
    return text


def _identifier(text: str) -> tuple[bool, int | str]:
    if re.fullmatch("0[0-9]+", text):
        raise CelError(f"Numeric PreRelease version must not contain leading zeroes {quote(text)}")
    return (False, _number(text, "prerelease")) if _word(text, "prerelease").isdigit() else (True, text)


def _normalized(text: str) -> str:
    """Turns `v01.2` into `1.2.0`."""
    parts = [re.sub("^0+(?=[0-9])", "", part) for part in text.removeprefix("v").split(".", 2)]
    if len(parts) < 3 and re.search("[+-]", parts[-1]):
        raise CelError("short version cannot contain PreRelease/Build meta data")
    return ".".join([*parts, "0", "0"][:3])


def parse(text: str, normalize: bool = False) -> Semver:
    if not (text := _normalized(text) if normalize else text):
        raise CelError("Version string empty")
    if len(parts := text.split(".", 2)) < 3:
        raise CelError("No Major.Minor.Patch elements found")
    rest, plus, build = parts[2].partition("+")
    patch, dash, prerelease = rest.partition("-")
    numbers = _number(parts[0], "major"), _number(parts[1], "minor"), _number(patch, "patch")
    found = Semver(*numbers, not dash, tuple(map(_identifier, prerelease.split(".") if dash else ())))
    for word in build.split(".") if plus else ():
        _word(word, "build meta data")
    return found


OVERLOADS = [
    *declare(
        {
            "semver semver string": parse,
            "semver semver string bool": parse,
            "bool isSemver string": succeeds(parse),
            "bool isSemver string bool": succeeds(parse),
        },
        scans_first,
    ),
    *declare(
        {
            "int .compareTo semver semver": lambda left, right: (left > right) - (left < right),
            "bool .isGreaterThan semver semver": lambda left, right: left > right,
            "bool .isLessThan semver semver": lambda left, right: left < right,
            "int .major semver": lambda version: version.major,
            "int .minor semver": lambda version: version.minor,
            "int .patch semver": lambda version: version.patch,
        }
    ),
]
