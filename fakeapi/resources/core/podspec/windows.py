"""The `windowsOptions` of a security context."""

import re
from collections.abc import Iterator

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj

_NOT_IN_USER = '"/\\:;|=,+*?<>@[]'
_NETBIOS = r'[^\\/:*?"<>|.][^\\/:*?"<>|]{0,14}'
_LABEL = "[a-zA-Z0-9](?:[a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?"
_DOMAIN = rf"{_NETBIOS}|{_LABEL}(?:\.{_LABEL})*"


def validate_options(path: str, options: Obj) -> Errors:
    if (name := options.get("gmsaCredentialSpecName")) is not None:
        yield from checks.follows(names.dns_subdomain, f"{path}.gmsaCredentialSpecName", name)
    if (spec := options.get("gmsaCredentialSpec")) == "":
        yield field.invalid(f"{path}.gmsaCredentialSpec", "", "gmsaCredentialSpec cannot be an empty string")
    elif spec and len(spec.encode()) > 64 * 1024:
        yield field.invalid(f"{path}.gmsaCredentialSpec", spec, "gmsaCredentialSpec size must be under 64 KiB")
    if (user := options.get("runAsUserName")) is not None:
        yield from (field.invalid(f"{path}.runAsUserName", user, f"runAsUserName{each}") for each in _problems(user))


def _problems(name: str) -> Iterator[str]:
    """With a name of the form `user` or `domain\\user`."""
    domain, slash, user = name.rpartition("\\")
    if not name:
        yield " cannot be an empty string"
    elif re.search(r"[\x00-\x1f\x7f]", name):
        yield " cannot contain control characters"
    elif "\\" in domain:
        yield " cannot contain more than one backslash"
    else:
        faults = {
            "Domain length must be under 256 characters": len(domain.encode()) >= 256,
            "Domain doesn't match the NetBios nor the DNS format": slash and not re.fullmatch(_DOMAIN, domain),
            "User cannot be empty": not user,
            "User length must not be longer than 104 characters": len(user.encode()) > 104,
            "User cannot contain only periods or spaces": user and not user.strip(". "),
            f"User cannot contain the following characters: {_NOT_IN_USER}": set(user) & set(_NOT_IN_USER),
        }
        yield from (f"'s {problem}" for problem, found in faults.items() if found)
