"""Makes a pod's ResourceClaims from their templates, and frees the devices of a claim that no pod uses any longer.

Upstream: pkg/controller/resourceclaim.
"""

from collections.abc import Collection, Hashable, Iterable

from fakeapi.helpers.pod_state import is_finished
from fakeapi.helpers.resource_claim import (
    DELETE_PROTECTION,
    claim_names,
    is_for,
    pods_by_resource_claim,
    reserved_for,
)
from fakeapi.meta import field
from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import (
    Key,
    Obj,
    annotations_of,
    controller_of,
    dig,
    is_terminating,
    key_of,
    merged,
    name_of,
    namespace_of,
    owner_reference,
    uid_of,
)
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.resources.resource.claim import RESOURCE_CLAIM_TEMPLATES, RESOURCE_CLAIMS
from fakeapi.runtime.controller import Controller

_POD_CLAIM_NAME = "resource.kubernetes.io/pod-claim-name"


def _claims_by_user(claim: Obj) -> Collection[Hashable]:
    return [user["uid"] for user in claim["status"].get("reservedFor", ())]


def _is_done(pod: Obj | None) -> bool:
    return pod is None or is_finished(pod) or (is_terminating(pod) and "nodeName" not in pod["spec"])


def _claim_for(pod: Obj, reference: Obj, template: Obj) -> Obj:
    meta, prefix = template["spec"].get("metadata", {}), f"{name_of(pod)}-{reference['name']}-"
    if len(prefix) > 57:  # both parts give up their share, so that the random end does not cut off the second
        prefix = "-".join(part[: len(part) * 57 // len(prefix)] for part in (name_of(pod), reference["name"]))
    metadata = {
        "namespace": namespace_of(pod),
        "generateName": prefix,
        "labels": meta.get("labels"),
        "annotations": meta.get("annotations", {}) | {_POD_CLAIM_NAME: reference["name"]},
        "ownerReferences": [owner_reference(pod)],
    }
    return {"metadata": metadata, "spec": template["spec"]["spec"]}


class ResourceClaimController(Controller):
    """A key may name a pod, a claim or both."""

    name = "resource-claim"
    component = "resource_claim"
    resource = RESOURCE_CLAIMS

    def start(self) -> None:
        self.watch(PODS, self._pod_changed, pods_by_resource_claim)
        self.watch(RESOURCE_CLAIMS, self._claim_changed)
        self.watch(RESOURCE_CLAIM_TEMPLATES, lambda old, new: self._pods_under(None))

    def _pods_under(self, claim: Key | None) -> list[Key]:
        return [key_of(pod) for pod in self.api.lookup(PODS, pods_by_resource_claim, claim)]

    def _pod_changed(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        if not _is_done(new):
            return self.own_key(old, new)
        pod = new or old or {}
        used = self.api.lookup(RESOURCE_CLAIMS, _claims_by_user, uid_of(pod))
        return map(key_of, (*used, *self.api.owned_by(RESOURCE_CLAIMS, pod)))

    def _claim_changed(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        return [key := key_of(new or old or {}), *self._pods_under(key)]

    async def reconcile(self, key: Key) -> None:
        if (claim := self.api.find(RESOURCE_CLAIMS, key)) is not None:
            await self._release(claim)
        if (pod := self.api.find(PODS, key)) is not None and not is_terminating(pod) and not is_finished(pod):
            await self._provide(pod)

    async def _provide(self, pod: Obj) -> None:
        made = []
        for reference, name in claim_names(pod):
            claim = self.api.find(RESOURCE_CLAIMS, (namespace_of(pod), name or ""))
            if claim is not None and is_for(claim, reference, pod):
                if "nodeName" in pod["spec"] and "allocation" in claim["status"]:  # it may have named its node
                    await self.api.set_status(RESOURCE_CLAIMS, claim, reserved_for(claim["status"], pod))
            elif "resourceClaimTemplateName" in reference and (claim := await self._make(pod, reference)):
                made.append({"name": reference["name"], "resourceClaimName": name_of(claim)})
        if made:
            names = {each["name"] for each in made}
            kept = [each for each in pod["status"].get("resourceClaimStatuses", ()) if each["name"] not in names]
            await self.api.patch(PODS, pod, {"status": {"resourceClaimStatuses": kept + made}}, "status")

    async def _make(self, pod: Obj, reference: Obj) -> Obj | None:
        for claim in self.api.owned_by(RESOURCE_CLAIMS, pod):
            if annotations_of(claim).get(_POD_CLAIM_NAME) == reference["name"]:
                return claim
        name, subject = reference["resourceClaimTemplateName"], f"PodResourceClaim {reference['name']}"
        if (template := self.api.find(RESOURCE_CLAIM_TEMPLATES, (namespace_of(pod), name))) is None:
            missing = f"{field.quote(name)}: resourceclaimtemplate.resource.k8s.io {field.quote(name)} not found"
            self.events.warning(pod, "FailedResourceClaimCreation", f"{subject}: resource claim template {missing}")
            return None
        try:
            return await self.api.create(RESOURCE_CLAIMS, _claim_for(pod, reference, template))
        except ApiError as error:
            self.events.warning(pod, "FailedResourceClaimCreation", f"{subject}: create ResourceClaim : {error}")
            raise

    async def _release(self, claim: Obj) -> None:
        """A claim without the finalizer was allocated by someone else, and keeps its devices."""
        status, finalizers = claim["status"], claim["metadata"].get("finalizers", ())
        users = status.get("reservedFor", [])
        staying = [each for each in users if each["resource"] != "pods" or not _is_done(self.api.find_uid(each["uid"]))]
        if DELETE_PROTECTION in finalizers and not staying and (users or is_terminating(claim)):
            claim = await self.api.set_status(RESOURCE_CLAIMS, claim, {})
            others = [each for each in finalizers if each != DELETE_PROTECTION]
            await self.api.update(RESOURCE_CLAIMS, merged(claim, {"metadata": {"finalizers": others}}))
        elif staying != users:
            await self.api.set_status(RESOURCE_CLAIMS, claim, status | {"reservedFor": staying})
        owner = controller_of(claim)
        if not staying and owner and dig(owner, "kind") == "Pod" and _is_done(self.api.find_uid(owner["uid"])):
            await self.api.delete(RESOURCE_CLAIMS, claim)
