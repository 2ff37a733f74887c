"""The files that a container sees. Upstream: pkg/volume, and makeMounts in pkg/kubelet/kubelet_pods.go.

Written files are notes: of the pod for roots and `emptyDir`, of the PersistentVolume for a claim, and of the Node for
`hostPath`. So they last as long as that object, and snapshots have them. Other volumes are read from their objects.
"""

import base64
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from fakeapi.helpers.volume import PROVISIONED_BY
from fakeapi.meta.objects import Obj, annotations_of, dig, name_of, uid_of
from fakeapi.resources.core.serviceaccount import SERVICE_ACCOUNTS
from fakeapi.resources.core.volume.persistentvolume import PERSISTENT_VOLUMES
from fakeapi.resources.core.volume.persistentvolumeclaim import claim_name
from fakeapi.rest.authenticator import ISSUER
from fakeapi.shell import to_shell
from fakeapi.shell.filesystem import Doubt, Entry, Filesystem, Layer, Mount, Projection, Stored, file, is_within, normal

from . import environment
from .sandbox import Sandbox

_PROJECTED = ("configMap", "secret", "downwardAPI", "projected")
_MESSAGE = "/.termination-log"
Files = Iterator[tuple[str, Callable[[], Entry]]]


def _volume(sandbox: Sandbox, mount: Obj) -> Obj:
    return next((each for each in sandbox.pod["spec"].get("volumes", ()) if each["name"] == mount["name"]), {})


def _own(sandbox: Sandbox, name: str, known: str | None, *, doubt: Doubt | None = None) -> Stored:
    return Stored(sandbox.notes, name, sandbox.changed, known, doubt=doubt)


def root(sandbox: Sandbox, container: Obj, *, doubt: Doubt | None = None) -> Stored:
    return _own(sandbox, f"root/{container['name']}", "/tmp", doubt=doubt)


def scratch(sandbox: Sandbox, container: Obj) -> Stored:
    """Holds the termination message, and the copies that `subPath` takes of projected files."""
    return _own(sandbox, f"scratch/{container['name']}", "/")


def termination_message(sandbox: Sandbox, container: Obj) -> str:
    return (scratch(sandbox, container).get(_MESSAGE) or file("")).data


def _shared(sandbox: Sandbox, owner: Obj, known: str | None, *, doubt: Doubt | None) -> Stored:
    sandbox.subscribe(source := ("files", ("", uid_of(owner))))
    return Stored(
        partial(sandbox.api.notebook, uid_of(owner)), "", partial(sandbox.changed, source), known, doubt=doubt
    )


def _layer(sandbox: Sandbox, volume: Obj, *, doubt: Doubt | None = None) -> tuple[Layer, str]:
    """Returns a volume's files, and the folder among them at which it begins."""
    if kind := next((kind for kind in _PROJECTED if kind in volume), None):
        sources = volume[kind].get("sources") or () if kind == "projected" else (volume,)
        mode = volume[kind].get("defaultMode", 0o644)
        return Projection(lambda: dict(pair for each in sources for pair in _project(sandbox, each, mode))), ""
    if "hostPath" in volume:
        return _shared(sandbox, sandbox.node, None, doubt=doubt), volume["hostPath"]["path"]
    claim = (name := claim_name(sandbox.pod, volume)) and sandbox.last_seen("PersistentVolumeClaim", name)
    if claim and (bound := sandbox.api.find(PERSISTENT_VOLUMES, ("", claim["spec"].get("volumeName", "")))):
        is_empty = PROVISIONED_BY in annotations_of(bound) and not claim["spec"].keys() & {
            "dataSource",
            "dataSourceRef",
        }
        return _shared(sandbox, bound, "/" if is_empty else None, doubt=doubt), ""
    return _own(sandbox, f"volume/{volume.get('name')}", "/" if "emptyDir" in volume else None, doubt=doubt), ""


def _project(sandbox: Sandbox, source: Obj, mode: int) -> Files:
    def text(item: Obj, make: Callable[[], str]) -> tuple[str, Callable[[], Entry]]:
        return normal(to_shell(item["path"])), lambda: file(to_shell(make()), item.get("mode", mode))

    for item in dig(source, "downwardAPI", "items", default=()):
        if "fieldRef" in item:
            yield text(item, partial(environment.field_value, sandbox, item["fieldRef"]["fieldPath"]))
        else:
            yield text(item, partial(environment.resource_value, sandbox, item["resourceFieldRef"], {}))
    if token := source.get("serviceAccountToken"):
        yield text(token, partial(_token, sandbox, token))
    for kind, reference in (("ConfigMap", source.get("configMap")), ("Secret", source.get("secret"))):
        if reference is None:
            continue
        find = sandbox.find if reference.get("optional") else sandbox.last_seen
        found = find(kind, reference.get("secretName") or reference.get("name", "")) or {}
        plain, encoded = (
            (found.get("data", {}), found.get("binaryData", {})) if kind == "ConfigMap" else ({}, found.get("data", {}))
        )
        for item in reference.get("items") or [{"key": key, "path": key} for key in (*plain, *encoded)]:
            if item["key"] in plain:
                yield text(item, partial(str, plain[item["key"]]))
            elif item["key"] in encoded:
                yield normal(to_shell(item["path"])), partial(_decoded, encoded[item["key"]], item.get("mode", mode))


def _decoded(data: str, mode: int) -> Entry:
    return file(base64.b64decode(data).decode("latin-1"), mode)


def _token(sandbox: Sandbox, projection: Obj) -> str:
    """A token is signed when it is first read, and again after four fifths of its life."""
    pod, now, seconds = sandbox.pod, sandbox.kubelet.clock.now(), projection.get("expirationSeconds", 3600)
    renew_at, token = sandbox.tokens.get(key := repr(projection), (0, ""))
    account = sandbox.api.find(SERVICE_ACCOUNTS, (sandbox.key[0], pod["spec"].get("serviceAccountName", "default")))
    if now >= renew_at and account is not None:
        bound = {
            kind: {"name": name_of(obj), "uid": uid_of(obj)} for kind, obj in (("pod", pod), ("node", sandbox.node))
        }
        token = sandbox.api.tokens.for_account(account, seconds, [projection.get("audience") or ISSUER], bound)
        sandbox.tokens[key] = now + 0.8 * seconds, token
    return token


def copy_sub_paths(sandbox: Sandbox, container: Obj, variables: Mapping[str, str]) -> None:
    """What is mounted by `subPath` from a ConfigMap or the like stays as it was when the container started."""
    for index, mount in enumerate(container.get("volumeMounts", ())):
        if (inner := environment.sub_path(mount, variables)) and _volume(sandbox, mount).keys() & _PROJECTED:
            layer, top = _layer(sandbox, _volume(sandbox, mount))[0], normal(to_shell(inner))
            for path in filter(partial(is_within, folder=top), layer.paths()):
                scratch(sandbox, container).put(f"/{index}{path}", layer.get(path))


def lose_track(sandbox: Sandbox, container: Obj) -> None:
    """Notes that an unknown program runs in the container, which may write wherever the container can."""
    root(sandbox, container).lose_track()
    for mount in container.get("volumeMounts", ()):
        if not mount.get("readOnly") and isinstance(layer := _layer(sandbox, _volume(sandbox, mount))[0], Stored):
            layer.lose_track()


def filesystem(
    sandbox: Sandbox,
    container: Obj,
    variables: Mapping[str, str],
    supplied: Callable[[], Obj],
    *,
    doubt: Doubt | None = None,
) -> Filesystem:
    """`supplied` returns the `files` of a PodBehavior."""
    own, is_sealed = scratch(sandbox, container), dig(container, "securityContext", "readOnlyRootFilesystem")
    if own.get(_MESSAGE) is None:
        own.put(_MESSAGE, file("", 0o666))
    mounts = [Mount("/", root(sandbox, container, doubt=doubt), read_only=bool(is_sealed))]
    for index, mount in enumerate(container.get("volumeMounts", ())):
        volume, inner = _volume(sandbox, mount), environment.sub_path(mount, variables)
        layer, top = _layer(sandbox, volume, doubt=doubt)
        read_only = bool(mount.get("readOnly") or dig(volume, "persistentVolumeClaim", "readOnly"))
        if inner and isinstance(layer, Projection):
            layer, top, read_only = own, f"/{index}", True
        place = normal(to_shell(f"{top}/{inner}")).rstrip("/")
        mounts.append(Mount(normal(to_shell(mount["mountPath"])), layer, place, read_only))
    mounts.append(Mount(normal(container.get("terminationMessagePath", "/dev/termination-log")), own, _MESSAGE))
    mounts.append(Mount("/dev/shm", _own(sandbox, "shm", None, doubt=doubt)))

    def image() -> dict[str, Callable[[], Entry]]:
        texts = {"/etc/hostname": environment.hostname(sandbox.pod) + "\n", "/etc/hosts": _hosts(sandbox)}
        files = {path: partial(file, to_shell(text)) for path, text in texts.items()}
        return {
            **files,
            **{normal(to_shell(path)): partial(file, to_shell(text), 0o755) for path, text in supplied().items()},
        }

    is_unprivileged = bool(environment.security(sandbox.pod, container, "runAsUser"))
    return Filesystem(mounts, Projection(image), unprivileged=is_unprivileged)


def _hosts(sandbox: Sandbox) -> str:
    pod = sandbox.pod
    name, domain = environment.hostname(pod).partition(".")[0], environment.domain(pod)
    rows = [
        *(["127.0.0.1", "localhost"], ["::1", "localhost ip6-localhost ip6-loopback"], ["fe00::0", "ip6-localnet"]),
        *(["fe00::0", "ip6-mcastprefix"], ["fe00::1", "ip6-allnodes"], ["fe00::2", "ip6-allrouters"]),
        [sandbox.address, *[f"{name}.{domain}"] * bool(domain), name],
    ]
    if aliases := pod["spec"].get("hostAliases"):
        rows += [
            [],
            ["# Entries added by HostAliases."],
            *([each["ip"], *each.get("hostnames", ())] for each in aliases),
        ]
    return "# Kubernetes-managed hosts file.\n" + "".join("\t".join(row) + "\n" for row in rows)
