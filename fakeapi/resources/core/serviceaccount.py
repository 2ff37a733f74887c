"""ServiceAccount. Upstream: pkg/registry/core/serviceaccount."""

from collections.abc import Iterator

from fakeapi.meta.objects import Obj, annotations_of
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.strategy import Strategy, WriteContext

from ..authentication.tokenrequest import TOKEN

ENFORCE_MOUNTABLE = "kubernetes.io/enforce-mountable-secrets"


class ServiceAccountStrategy(Strategy):
    returns_deleted = True

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        """Of a reference to a secret, only the name is kept."""
        if secrets := draft.get("secrets"):
            draft["secrets"] = [{"name": secret["name"]} if "name" in secret else {} for secret in secrets]

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        self.prepare_create(draft, call)

    def warnings(self, new: Obj, old: Obj | None) -> Iterator[str]:
        if ENFORCE_MOUNTABLE in annotations_of(new) and (old is None or ENFORCE_MOUNTABLE not in annotations_of(old)):
            advice = "prefer separate namespaces to isolate access to mounted secrets"
            yield f"metadata.annotations[{ENFORCE_MOUNTABLE}]: deprecated in v1.32+; {advice}"


SERVICE_ACCOUNTS = Resource(
    api_version="v1",
    kind="ServiceAccount",
    plural="serviceaccounts",
    short_names=("sa",),
    namespaced=True,
    strategy=ServiceAccountStrategy(),
    subresources=(TOKEN,),
    columns=(NAME, Column("Secrets", lambda obj, now: len(obj.get("secrets", ()))), AGE),
)
