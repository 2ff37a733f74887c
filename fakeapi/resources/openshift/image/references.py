"""What a reference to an image stands for, and the images that are made up in place of pulled or built ones."""

import hashlib
from collections.abc import Mapping

from fakeapi.meta.objects import NOTHING, Key, Obj
from fakeapi.rest.reader import Reader

from . import tags
from .image import API_VERSION
from .imagestream import IMAGE_STREAMS
from .pullspec import repository_of

__all__ = ["invented_digest", "invented_image", "repository_of", "resolve", "stream_key"]

_PORTS = {"postgres": 5432, "mysql": 3306, "mariadb": 3306, "redis": 6379, "mongo": 27017}
_USUAL_PORT = 8080
_LAYER_SIZE = 64 * 1024 * 1024


def stream_key(reference: Obj, namespace: str) -> Key:
    """Returns the key of the ImageStream that an ImageStreamTag or ImageStreamImage is in."""
    return reference.get("namespace") or namespace, reference.get("name", "").partition("@")[0].partition(":")[0]


def resolve(registry: Reader, reference: Obj, namespace: str) -> str | None:
    """The pull spec that an ImageStreamTag, ImageStreamImage or DockerImage stands for at present, if any."""
    kind, name = reference.get("kind"), reference.get("name", "")
    if kind == "DockerImage":
        return name or None
    if (stream := registry.find(IMAGE_STREAMS, stream_key(reference, namespace))) is None:
        return None
    if kind == "ImageStreamImage":
        found = list(tags.find_image(stream, name.partition("@")[2]).values())
        return tags.pull_spec(stream, *found[0]) if len(found) == 1 else None
    tag = name.partition(":")[2] or "latest"
    event = tags.head(stream, tag) if kind == "ImageStreamTag" else None
    return None if event is None else tags.pull_spec(stream, tag, event)


def invented_digest(source: str) -> str:
    return f"sha256:{hashlib.sha256(source.encode()).hexdigest()}"


def invented_image(
    reference: str, digest: str, *, created: str = "2025-01-01T00:00:00Z", labels: Mapping[str, str] = NOTHING
) -> Obj:
    """A plausible Image in the repository of `reference`. It exposes 8080, or the port of the database in its name."""
    folder, slash, name = reference.partition("@")[0].rpartition("/")
    name = name.partition(":")[0]
    port = next((port for word, port in _PORTS.items() if name.startswith(word)), _USUAL_PORT)
    config: Obj = {"User": "1001", "ExposedPorts": {f"{port}/tcp": {}}, "Env": ["PATH=/usr/local/bin:/usr/bin:/bin"]}
    layer = {"name": invented_digest(f"layer of {digest}"), "size": _LAYER_SIZE}
    return {
        "apiVersion": API_VERSION,
        "kind": "Image",
        "metadata": {"name": digest},
        "dockerImageReference": f"{folder}{slash}{name}@{digest}",
        "dockerImageMetadata": {
            "kind": "DockerImage",
            "apiVersion": "image.openshift.io/1.0",
            "Id": invented_digest(f"configuration of {digest}"),
            "Created": created,
            "ContainerConfig": {},
            "Config": config | {"Labels": dict(labels)} if labels else config,
            "Architecture": "amd64",
            "Size": _LAYER_SIZE,
        },
        "dockerImageMetadataVersion": "1.0",
        "dockerImageLayers": [layer | {"mediaType": "application/vnd.docker.image.rootfs.diff.tar.gzip"}],
        "dockerImageManifestMediaType": "application/vnd.docker.distribution.manifest.v2+json",
    }
