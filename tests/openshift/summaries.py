"""One line about an object, in the words of a recording's history."""

import json

from fakeapi.meta.objects import dig

_SHOWN = {
    "phase": "openshift.io/deployment.phase",
    "desired": "kubectl.kubernetes.io/desired-replicas",
    "original": "kubectl.kubernetes.io/original-replicas",
    "cancelled": "openshift.io/deployment.cancelled",
}


def summary(obj):
    return " ".join(filter(None, _WORDS[obj["kind"]](obj)))


def _pod(pod):
    ended = [dig(each, "state", "terminated", "reason") for each in pod["status"].get("containerStatuses", ())]
    return [pod["status"].get("phase"), *ended]


def _replication_controller(rc):
    annotations = rc["metadata"]["annotations"]
    shown = [f"{word}={annotations[name]}" for word, name in _SHOWN.items() if name in annotations]
    reason = annotations.get("openshift.io/deployment.status-reason")
    return [f"replicas={rc['spec']['replicas']}", *shown, reason and f'reason="{reason}"']


def _build(build):
    return [f"{name}={value}" for name in ("phase", "reason", "cancelled") if (value := build["status"].get(name))]


def _build_config(config):
    return [_generation(config), f"lastVersion={config['status']['lastVersion']}"]


def _stream(stream):
    wanted = " ".join(tag["name"] for tag in dig(stream, "spec", "tags") or ())
    held = " ".join(f"{tag['tag']}*{len(tag.get('items') or ())}" for tag in dig(stream, "status", "tags") or ())
    return [_generation(stream), f"spec=[{wanted}]", f"status=[{held}]"]


def _deployment(deployment):
    images = [container["image"] for container in deployment["spec"]["template"]["spec"]["containers"]]
    return [_generation(deployment), f"images={json.dumps(images)}"]


def _generation(obj):
    return f"gen={obj['metadata'].get('generation')}"


_WORDS = {
    "Pod": _pod,
    "ReplicationController": _replication_controller,
    "Build": _build,
    "BuildConfig": _build_config,
    "ImageStream": _stream,
    "Deployment": _deployment,
}
