"""Pull specs, such as `registry.example.test/acme/web:v1`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from fakeapi.resources.core.podspec.defaults import HOST_PART, PATH_PART

INTERNAL_REGISTRY = "image-registry.openshift-image-registry.svc:5000"
MAX_REPOSITORY_LENGTH = 255

_FORM = (
    rf"(?a)((?:{HOST_PART}(?:\.{HOST_PART})*(?::[0-9]+)?/)?{PATH_PART}(?:/{PATH_PART})*)"
    r"(?::(\w[\w.-]{0,127}))?(?:@([A-Za-z][A-Za-z0-9+._-]*:[0-9a-fA-F]{32,}))?"
)
_DIGEST_LENGTHS = {"sha256": 64, "sha384": 96, "sha512": 128}


class PullSpec(NamedTuple):
    repository: str
    tag: str
    digest: str

    @property
    def registry(self) -> str:
        host, slash, _ = self.repository.partition("/")
        return host if slash and ("." in host or ":" in host or host == "localhost") else ""

    @property
    def path(self) -> str:
        return self.repository.removeprefix(f"{self.registry}/")

    @property
    def canonical(self) -> str:
        """The repository and tag with what a client assumes: `docker.io/library/nginx:latest` for `nginx`."""
        registry = self.registry or "docker.io"
        library = "library/" if registry == "docker.io" and "/" not in self.path else ""
        return f"{registry}/{library}{self.path}:{self.tag or 'latest'}"


def parse(text: str) -> PullSpec:
    """Raises ValueError."""
    if (parts := re.fullmatch(_FORM, text)) is None:
        if not text:
            raise ValueError("repository name must have at least one component")
        is_case = re.fullmatch(_FORM, text.lower())
        raise ValueError("repository name must be lowercase" if is_case else "invalid reference format")
    spec = PullSpec(*parts.groups(""))
    if len(spec.repository) > MAX_REPOSITORY_LENGTH:
        raise ValueError(f"repository name must not be more than {MAX_REPOSITORY_LENGTH} characters")
    algorithm, _, digits = spec.digest.partition(":")
    if spec.digest and algorithm not in _DIGEST_LENGTHS:
        raise ValueError("unsupported digest algorithm")
    if spec.digest and len(digits) != _DIGEST_LENGTHS[algorithm]:
        raise ValueError("invalid checksum digest length")
    return spec


def check(text: str) -> Sequence[str]:
    """A rule, as in `meta.names`."""
    try:
        parse(text)
    except ValueError as error:
        return [str(error)]
    return ()


def repository_of(namespace: str, stream_name: str) -> str:
    """Where the internal registry serves a stream."""
    return f"{INTERNAL_REGISTRY}/{namespace}/{stream_name}"
