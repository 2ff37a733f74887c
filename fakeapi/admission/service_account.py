"""A pod runs as a ServiceAccount that exists, and gets its token and pull secrets.

Upstream: plugin/pkg/admission/serviceaccount.

Without controllers nothing makes the `default` accounts, so this is off then unless it is asked for by name.
"""

from collections.abc import Iterator

from fakeapi.meta import names
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj, annotations_of, copy, dig, name_of
from fakeapi.resources.core.podspec.validation import MIRROR
from fakeapi.resources.core.podspec.volumes import token_projection
from fakeapi.resources.core.serviceaccount import ENFORCE_MOUNTABLE, SERVICE_ACCOUNTS
from fakeapi.rest.interfaces import Admission, Call

from .errors import forbidden

TOKEN_FOLDER = "/var/run/secrets/kubernetes.io/serviceaccount"
_VOLUME_PREFIX = "kube-api-access-"


def _mount_token(call: Call, spec: Obj) -> None:
    present = next((each["name"] for each in spec.get("volumes", ()) if each["name"].startswith(_VOLUME_PREFIX)), None)
    name = present or call.registry.entropy.name(_VOLUME_PREFIX)
    lacking = [
        container
        for container in (*spec.get("initContainers", ()), *(spec["containers"] or ()))
        if all(mount["mountPath"] != TOKEN_FOLDER for mount in container.get("volumeMounts", ()))
    ]
    for container in lacking:
        container.setdefault("volumeMounts", []).append({"name": name, "readOnly": True, "mountPath": TOKEN_FOLDER})
    if lacking and not present:
        spec.setdefault("volumes", []).append({"name": name, "projected": token_projection()})


def _account_of(call: Call, pod: Obj) -> Obj:
    name = pod["spec"].get("serviceAccountName", "")
    if (account := call.registry.find(SERVICE_ACCOUNTS, (call.namespace, name))) is None:
        missing = f"serviceaccount {quote(name)} not found"
        if problems := names.path_segment(name):
            missing = f"invalid resource name {quote(name)}: [{' '.join(problems)}]"
        raise forbidden(call, pod, f"error looking up service account {call.namespace}/{name}: {missing}")
    return account


def _secret_uses(spec: Obj) -> Iterator[tuple[str, str]]:
    """Each secret that is mounted or read into a variable, and the words for that use."""
    for volume in spec.get("volumes", ()):
        if secret := dig(volume, "secret", "secretName"):
            yield secret, f"volume with secret.secretName={quote(secret)}"
    for section, title in (("initContainers", "init container"), ("containers", "container")):
        for container in spec.get(section) or ():
            for variable in container.get("env", ()):
                if secret := dig(variable, "valueFrom", "secretKeyRef", "name"):
                    use = f"envVar {variable['name']} referencing secret.secretName={quote(secret)}"
                    yield secret, f"{title} {container['name']} with {use}"
            for source in container.get("envFrom", ()):
                if secret := dig(source, "secretRef", "name"):
                    yield (
                        secret,
                        f"{title} {container['name']} with envFrom referencing secret.secretName={quote(secret)}",
                    )


def _unlisted_secrets(spec: Obj, account: Obj) -> Iterator[str]:
    because = f"is not allowed because service account {name_of(account)} does not reference that"
    listed = {secret.get("name") for secret in account.get("secrets", ())}
    yield from (f"{use} {because} secret" for secret, use in _secret_uses(spec) if secret not in listed)
    for index, secret in enumerate(spec.get("imagePullSecrets", ())):
        if secret not in account.get("imagePullSecrets", ()):
            yield f"imagePullSecrets[{index}].name={quote(secret.get('name', ''))} {because} imagePullSecret"


def _mirror_faults(spec: Obj) -> Iterator[str]:
    if "serviceAccountName" in spec:
        yield "a mirror pod may not reference service accounts"
    if "imagePullSecrets" in spec or any(_secret_uses(spec)):
        yield "a mirror pod may not reference secrets"


def _is_off(call: Call) -> bool:
    settings = call.registry.settings
    return not settings.controllers and "ServiceAccount" not in settings.enabled_admission


class ServiceAccountAdmission(Admission):
    resources = ("pods",)
    operations = ("CREATE",)

    async def mutate(self, call: Call, draft: Obj | None, old: Obj | None) -> None:
        assert draft is not None
        if _is_off(call) or MIRROR in annotations_of(draft):
            return
        spec = draft["spec"]
        spec["serviceAccount"] = spec.setdefault("serviceAccountName", "default")
        account = _account_of(call, draft)
        if spec.get("automountServiceAccountToken", account.get("automountServiceAccountToken", True)):
            _mount_token(call, spec)
        if "imagePullSecrets" in account and "imagePullSecrets" not in spec:
            spec["imagePullSecrets"] = copy(account["imagePullSecrets"])

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        assert new is not None
        if _is_off(call):
            return
        if MIRROR in annotations_of(new):
            faults = _mirror_faults(new["spec"])
        elif annotations_of(account := _account_of(call, new)).get(ENFORCE_MOUNTABLE, "").lower() in ("true", "t", "1"):
            faults = _unlisted_secrets(new["spec"], account)
        else:
            return
        if fault := next(faults, None):
            raise forbidden(call, new, fault)
