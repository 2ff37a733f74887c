"""The pod of a build, and the ConfigMaps that it mounts."""

from collections.abc import Iterator

import orjson

from fakeapi.meta.objects import Obj, name_of, namespace_of, owner_reference, without
from fakeapi.resources.openshift.build.model import BUILD_NAME, pod_key, strategy_of
from fakeapi.resources.openshift.image.pullspec import INTERNAL_REGISTRY

BUILDER_IMAGE = "quay.io/openshift/origin-docker-builder:4.20"
LONGEST_BUILD = 7 * 24 * 3600
_CONFIGS, _SECRETS = "/var/run/configs/openshift.io", "/var/run/secrets/openshift.io"
_SHARED_MOUNTS: list[Obj] = [
    {"name": "buildworkdir", "mountPath": "/tmp/build"},
    {"name": "build-system-configs", "readOnly": True, "mountPath": f"{_CONFIGS}/build-system"},
    {"name": "build-ca-bundles", "mountPath": f"{_CONFIGS}/certs"},
    {"name": "build-proxy-ca-bundles", "mountPath": f"{_CONFIGS}/pki"},
    {"name": "build-blob-cache", "mountPath": "/var/cache/blobs"},
]
_BUILDER_MOUNTS: list[Obj] = [
    {"name": "node-pullsecrets", "readOnly": True, "mountPath": "/var/lib/kubelet/config.json"},
    {"name": "buildcachedir", "mountPath": "/var/lib/containers/cache"},
    {"name": "container-storage-root", "mountPath": "/var/lib/containers"},
    {"name": "container-storage-run", "mountPath": "/var/run/containers"},
]
_PATHS = {
    "BUILD_REGISTRIES_CONF_PATH": f"{_CONFIGS}/build-system/registries.conf",
    "BUILD_REGISTRIES_DIR_PATH": f"{_CONFIGS}/build-system/registries.d",
    "BUILD_SIGNATURE_POLICY_PATH": f"{_CONFIGS}/build-system/policy.json",
    "BUILD_STORAGE_CONF_PATH": f"{_CONFIGS}/build-system/storage.conf",
    "BUILD_BLOBCACHE_DIR": "/var/cache/blobs",
}
_ROOT = {"runAsUser": 0, "runAsGroup": 0}
_PRIVILEGED = _ROOT | {"privileged": True, "seccompProfile": {"type": "Unconfined"}}
_CONFINED = _ROOT | {
    "capabilities": {"add": ["CHOWN", "DAC_OVERRIDE"], "drop": ["ALL"]},
    "privileged": False,
    "runAsNonRoot": False,
    "seccompProfile": {"type": "RuntimeDefault"},
}


def account_of(build: Obj) -> str:
    return str(build["spec"].get("serviceAccount", "builder"))


def pod_for(build: Obj) -> Obj:
    """`build` has pull specs in place of all its references to image streams."""
    spec, name = build["spec"], name_of(build)
    inputs = list(_inputs(spec))
    common = {
        "image": BUILDER_IMAGE,
        "env": _environment(build),
        "resources": spec["resources"],
        "terminationMessagePolicy": "FallbackToLogsOnError",
        "imagePullPolicy": "IfNotPresent",
    }

    def step(title: str, context: Obj, mounts: list[Obj]) -> Obj:
        own = {"name": title, "args": [f"openshift-{title}", "--v=0"], "securityContext": context}
        return common | own | {"volumeMounts": [*_SHARED_MOUNTS, *mounts]}

    kind = {"Source": "sti", "Custom": "custom"}.get(spec["strategy"]["type"], "docker")
    main = step(f"{kind}-build", _PRIVILEGED, _BUILDER_MOUNTS + [mount for _, mount in inputs])
    if kind == "custom":
        settings = strategy_of(spec)
        main |= {"image": settings["from"]["name"], "args": None, "env": [*main["env"], *settings.get("env", ())]}
    return {
        "metadata": {
            "namespace": namespace_of(build),
            "name": pod_key(build)[1],
            "labels": {BUILD_NAME: name[:63].rstrip("-.")},
            "annotations": {BUILD_NAME: name},
            "ownerReferences": [owner_reference(build, controller=False) | {"controller": True}],
        },
        "spec": {
            "volumes": _volumes(name) + [volume for volume, _ in inputs],
            "initContainers": [step(title, _CONFINED, []) for title in _preparations(spec)],
            "containers": [main],
            "restartPolicy": "Never",
            "activeDeadlineSeconds": spec.get("completionDeadlineSeconds", LONGEST_BUILD),
            "nodeSelector": {"kubernetes.io/os": "linux"} | (spec["nodeSelector"] or {}),
            "serviceAccountName": account_of(build),
        },
    }


def _preparations(spec: Obj) -> Iterator[str]:
    if spec["strategy"]["type"] == "Custom":
        return
    if "git" in spec["source"] or "binary" in spec["source"]:
        yield "git-clone"
    if "images" in spec["source"]:
        yield "extract-image-content"
    yield "manage-dockerfile"


def _environment(build: Obj) -> list[Obj]:
    source = build["spec"]["source"]
    git, metadata = source.get("git", {}), without(build["metadata"], "managedFields")
    values = {
        "BUILD": orjson.dumps(build | {"metadata": metadata}).decode() + "\n",
        "LANG": "C.utf8",
        "SOURCE_REPOSITORY": git.get("uri"),
        "SOURCE_URI": git.get("uri"),
        "SOURCE_CONTEXT_DIR": source.get("contextDir"),
        "SOURCE_REF": git.get("ref"),
    }
    return [{"name": name, "value": value} for name, value in (values | _PATHS).items() if value]


def _volumes(build: str) -> list[Obj]:
    authority = {"key": "service-ca.crt", "path": f"certs.d/{INTERNAL_REGISTRY}/ca.crt"}
    bundle = {"key": "ca-bundle.crt", "path": "tls-ca-bundle.pem"}
    return [
        {"name": "buildcachedir", "hostPath": {"path": "/var/lib/containers/cache"}},
        {"name": "buildworkdir", "emptyDir": {}},
        {"name": "node-pullsecrets", "hostPath": {"path": "/var/lib/kubelet/config.json", "type": "File"}},
        {"name": "build-system-configs", "configMap": {"name": f"{build}-sys-config"}},
        {"name": "build-ca-bundles", "configMap": {"name": f"{build}-ca", "items": [authority]}},
        {"name": "build-proxy-ca-bundles", "configMap": {"name": f"{build}-global-ca", "items": [bundle]}},
        {"name": "container-storage-root", "emptyDir": {}},
        {"name": "container-storage-run", "emptyDir": {}},
        {"name": "build-blob-cache", "emptyDir": {}},
    ]


def _inputs(spec: Obj) -> Iterator[tuple[Obj, Obj]]:
    """A volume and its mount for each Secret and ConfigMap that the build names, so that it waits for a missing one."""
    source, settings = spec["source"], strategy_of(spec)
    secrets = {
        "push": spec["output"].get("pushSecret"),
        "pull": settings.get("pullSecret"),
        "source": source.get("sourceSecret"),
    }
    secrets |= {f"build/{each['secret']['name']}": each["secret"] for each in source.get("secrets", ())}
    sources = {
        f"{_SECRETS}/{place}": {"secret": {"secretName": secret["name"]}} for place, secret in secrets.items() if secret
    }
    for each in source.get("configMaps", ()):
        sources[f"{_CONFIGS}/build/{each['configMap']['name']}"] = {"configMap": each["configMap"]}
    for each in settings.get("volumes", ()):
        members = without(each["source"], "type")
        sources[f"/var/run/openshift.io/volumes/{each['name']}"] = members
    for index, (path, volume) in enumerate(sources.items()):
        name = f"build-input-{index}"
        yield {"name": name, **volume}, {"name": name, "readOnly": True, "mountPath": path}


def config_maps_for(build: Obj, pod: Obj, authority: str) -> list[Obj]:
    contents = {"ca": {"service-ca.crt": authority}, "global-ca": {"ca-bundle.crt": authority}, "sys-config": {}}
    metadata = {"namespace": namespace_of(pod), "ownerReferences": [owner_reference(pod, controller=False)]}
    return [
        {"metadata": metadata | {"name": f"{name_of(build)}-{suffix}"}, "data": data}
        for suffix, data in contents.items()
    ]
