"""The names of images. Upstream: pkg/kubelet/images, and the grammar of github.com/distribution/reference."""

import hashlib
import re
from functools import lru_cache

from fakeapi.helpers.image import full_name, qualified
from fakeapi.meta.field import quote

_LABEL = "[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?"
_COMPONENT = "[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*"
_REFERENCE = re.compile(
    rf"((?:(?:{_LABEL}(?:\.{_LABEL})*|\[[a-fA-F0-9:]+\])(?::[0-9]+)?/)?({_COMPONENT}(?:/{_COMPONENT})*))"
    r"(?::\w[\w.-]{0,127})?(?:@([A-Za-z][A-Za-z0-9]*(?:[-_+.][A-Za-z][A-Za-z0-9]*)*):([0-9a-fA-F]{32,}))?",
    re.ASCII,
)
_DIGEST_LENGTHS = {"sha256": 64, "sha384": 96, "sha512": 128}


@lru_cache(maxsize=256)
def name_problem(image: str) -> str:
    """Returns the kubelet's complaint about a malformed name, or nothing."""
    host, rest = qualified(image)
    repository, match = rest.partition(":")[0], _REFERENCE.fullmatch(f"{host}/{rest}"[:1000])
    if re.fullmatch("[a-f0-9]{64}", image):
        why = f"invalid repository name ({image}), cannot specify 64-byte hexadecimal strings"
    elif repository != repository.lower():
        why = f"invalid reference format: repository name ({repository}) must be lowercase"
    elif not match:
        why = "invalid reference format"
    elif len(match[2]) > 255:
        why = "repository name must not be more than 255 characters"
    elif match[3] and match[3] not in _DIGEST_LENGTHS:
        why = "unsupported digest algorithm"
    elif match[3] and len(match[4]) != _DIGEST_LENGTHS[match[3]]:
        why = "invalid checksum digest length"
    else:
        return ""
    return f"Failed to apply default image tag {quote(image)}: couldn't parse image name {quote(image)}: {why}"


def is_plain(image: str) -> bool:
    """Says whether it is busybox or alpine, which set no entry point, user, working folder or variables."""
    return re.split("[:@]", image.partition("@")[0].rpartition("/")[2])[0] in ("busybox", "alpine")


@lru_cache(maxsize=256)
def image_id(image: str) -> str:
    name, _, given = full_name(image).partition("@")
    return f"{re.sub(r':[^:/]*$', '', name)}@{given or 'sha256:' + digest(name)}"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
