"""A rollout is a ReplicationController whose annotations tell its revision, its phase and its DeploymentConfig."""

from functools import lru_cache

import orjson

from fakeapi.meta import errors, field
from fakeapi.meta.objects import Key, Obj, annotations_of, dig, name_of, namespace_of, without
from fakeapi.schema import types
from fakeapi.schema.decode import decode
from fakeapi.schema.scalars import DecodeError

from .defaults import default_config
from .validation import validate_config

API_VERSION = "apps.openshift.io/v1"

CONFIG_NAME = "openshift.io/deployment-config.name"
VERSION = "openshift.io/deployment-config.latest-version"
ENCODED_CONFIG = "openshift.io/encoded-deployment-config"
ROLLOUT_NAME = "openshift.io/deployment.name"
PHASE = "openshift.io/deployment.phase"
REASON = "openshift.io/deployment.status-reason"
CANCELLED = "openshift.io/deployment.cancelled"
REPLICAS = "openshift.io/deployment.replicas"
DESIRED_REPLICAS = "kubectl.kubernetes.io/desired-replicas"
DEPLOYER_FOR = "openshift.io/deployer-pod-for.name"
"""The label of a rollout's deployer and hook pods."""


def rollout_key(config: Obj, version: int) -> Key:
    return namespace_of(config), f"{name_of(config)}-{version}"


def deployer_key(rollout: Obj) -> Key:
    return namespace_of(rollout), f"{name_of(rollout)}-deploy"


def number_in(rollout: Obj, annotation: str) -> int | None:
    text = annotations_of(rollout).get(annotation, "")
    return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else None


def version_of(rollout: Obj) -> int:
    version = number_in(rollout, VERSION)
    return -1 if version is None else version


def phase_of(rollout: Obj) -> str:
    return annotations_of(rollout).get(PHASE, "")


def is_finished(rollout: Obj) -> bool:
    return phase_of(rollout) in ("Complete", "Failed")


def is_cancelled(rollout: Obj) -> bool:
    return annotations_of(rollout).get(CANCELLED, "").lower() == "true"


def encode_config(config: Obj) -> str:
    metadata = without(config["metadata"], "managedFields")
    return orjson.dumps(config | {"metadata": metadata}).decode() + "\n"


def config_of(rollout: Obj) -> Obj:
    """The DeploymentConfig as it was when the rollout began. It is shared, and must not be changed."""
    try:
        return _decode_config(annotations_of(rollout).get(ENCODED_CONFIG, ""))
    except (orjson.JSONDecodeError, DecodeError) as error:
        raise errors.internal(
            f"couldn't decode deployment config from deployment {name_of(rollout)}: {error}"
        ) from None


@lru_cache(maxsize=2048)
def _decode_config(text: str) -> Obj:
    raw = orjson.loads(text)
    if not dig(raw, "metadata", "name"):
        raise DecodeError("it has no name")
    config: Obj = decode(types.of_kind(API_VERSION, "DeploymentConfig"), raw, [])
    default_config(config)
    if problems := list(validate_config(config)):
        raise DecodeError(field.summary(problems))
    return config
