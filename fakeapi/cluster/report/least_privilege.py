"""The smallest roles that a user's requests needed, as manifests."""

from fakeapi.auth.usage import RecordingRBAC
from fakeapi.schema import yaml

from .text import printable


def manifests_for(usage: RecordingRBAC, user: str) -> str:
    """Returns YAML that can be applied as it is. The rights that were granted and never used follow as comments."""
    objects, unused = usage.least_privilege(user)
    lines = [f"# The rights that the requests of {printable(user)} needed, beyond those that every user has."]
    lines += [f"---\n{yaml.dump(obj).rstrip()}" for obj in objects]
    if unused:
        lines += ["# Granted, but never used:", *(f"#   {printable(line)}" for line in unused)]
    return "\n".join(lines) + "\n"
