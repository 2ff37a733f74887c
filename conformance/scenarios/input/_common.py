"""Shorthands for sending one odd body after another."""

from typing import Any

from conformance.harness import Kind, Recorder, Reply

YAML = "application/yaml"
PROTOBUF = "application/vnd.kubernetes.protobuf"
METADATA = "application/json;as=PartialObjectMetadata;v=v1;g=meta.k8s.io"
METADATA_LIST = "application/json;as=PartialObjectMetadataList;v=v1;g=meta.k8s.io"
POD_TEMPLATES = Kind("v1", "PodTemplate", "podtemplates")
REVISIONS = Kind("apps/v1", "ControllerRevision", "controllerrevisions")


def attempt(api: Recorder, kind: Kind, body: Any, content_type: str | None = "application/json", **query: Any) -> Reply:
    """A dry run of a create, so that the next body may have the same name."""
    return api.create(kind, body, headers={"Content-Type": content_type}, query={"dryRun": "All", **query})


def named(rest: str) -> str:
    """The JSON of an object that has a name and these members."""
    return f'{{"metadata":{{"name":"a"}},{rest}}}'


def field(number: int, content: bytes) -> bytes:
    """A length-delimited protobuf field of under 128 bytes."""
    return bytes((number << 3 | 2, len(content))) + content


def envelope(api_version: str, kind: str, message: bytes) -> bytes:
    return b"k8s\0" + field(1, field(1, api_version.encode()) + field(2, kind.encode())) + field(2, message)
