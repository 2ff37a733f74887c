"""Builders of the commonest manifests. Each returns a plain dict; `merged` changes any part of one."""

from typing import Any

from conformance.client import Obj
from conformance.harness.kinds import CONFIG_MAPS, DEPLOYMENTS, PODS

IMAGE = "shop:1"


def merged(base: Obj, changes: Obj) -> Obj:
    """`base` with `changes` laid over it as a merge patch would: dicts merge, None removes, the rest replaces."""
    result = dict(base)
    for key, value in changes.items():
        if value is None:
            result.pop(key, None)
        elif isinstance(value, dict) and isinstance(base.get(key), dict):
            result[key] = merged(base[key], value)
        else:
            result[key] = value
    return result


def with_metadata(obj: Obj, **metadata: Any) -> Obj:
    return merged(obj, {"metadata": metadata})


def config_map(name: str, /, **data: str) -> Obj:
    return CONFIG_MAPS(name, data=data) if data else CONFIG_MAPS(name)


def container(name: str = "main", image: str = IMAGE, **fields: Any) -> Obj:
    return {"name": name, "image": image, **fields}


def pod(name: str, image: str = IMAGE, **spec: Any) -> Obj:
    return PODS(name, spec={"containers": [container(image=image)], **spec})


def parked_pod(name: str, image: str = IMAGE, **spec: Any) -> Obj:
    """A pod that no scheduler takes, so that only the scenario changes it."""
    return pod(name, image, schedulerName="nobody", **spec)


def template(app: str, image: str = IMAGE, **spec: Any) -> Obj:
    return {"metadata": {"labels": {"app": app}}, "spec": pod(app, image, **spec)["spec"]}


def workload_spec(app: str, image: str = IMAGE, **spec: Any) -> Obj:
    """The selector and template that Deployments, ReplicaSets, StatefulSets and DaemonSets share."""
    return {"selector": {"matchLabels": {"app": app}}, "template": template(app, image), **spec}


def deployment(name: str, image: str = IMAGE, **spec: Any) -> Obj:
    return DEPLOYMENTS(name, spec=workload_spec(name, image, **spec))


def owner_reference(owner: Obj, **fields: Any) -> Obj:
    identity = {key: owner["metadata"][key] for key in ("name", "uid")}
    return {"apiVersion": owner["apiVersion"], "kind": owner["kind"], **identity, **fields}
