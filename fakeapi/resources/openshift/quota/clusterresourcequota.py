"""ClusterResourceQuota, which limits several namespaces together, and the view that each of them has of it."""

from fakeapi.meta import checks, errors, field, selectors
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, annotations_of, labels_of, name_of
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.resources.core.resourcequota import RESOURCE_QUOTAS
from fakeapi.resources.stand_in import CustomLikeStrategy, LastInDiscovery
from fakeapi.rest.columns import AGE, NAME
from fakeapi.rest.interfaces import STATUS, Call, Storage
from fakeapi.rest.options import Page, Query
from fakeapi.rest.reader import Reader
from fakeapi.rest.strategy import WriteContext
from fakeapi.store import indexes
from fakeapi.store.indexer import StoredObject

API_VERSION = "quota.openshift.io/v1"


class ClusterQuotaStrategy(CustomLikeStrategy):
    def reset_status(self, draft: Obj, old: Obj | None, call: WriteContext) -> None:
        draft["status"] = {"total": {}, "namespaces": None} if old is None else old["status"]

    def validate(self, obj: Obj) -> Errors:
        selector = obj["spec"]["selector"]
        if selector["labels"] is None and not selector["annotations"]:
            yield field.required("spec.selector", "must restrict the selected projects")
        elif selector["labels"] == {}:
            yield field.invalid("spec.selector.labels", {}, "must restrict the selected projects")
        yield from checks.label_selector("spec.selector.labels", selector["labels"])
        yield from checks.annotations("spec.selector.annotations", selector["annotations"] or {})
        for problem in RESOURCE_QUOTAS.strategy.validate({"spec": obj["spec"]["quota"]}):
            yield problem._replace(path=problem.path.replace("spec", "spec.quota", 1))


CLUSTER_RESOURCE_QUOTAS = LastInDiscovery(
    api_version=API_VERSION,
    kind="ClusterResourceQuota",
    plural="clusterresourcequotas",
    short_names=("clusterquota",),
    namespaced=False,
    strategy=ClusterQuotaStrategy(),
    subresources=(STATUS,),
    columns=(NAME, AGE),
)


def selects(quota: Obj, namespace: Obj) -> bool:
    selector = quota["spec"]["selector"]
    by_labels = selectors.of_label_selector(selector["labels"] or {}).matches(labels_of(namespace))
    return by_labels and (selector["annotations"] or {}).items() <= annotations_of(namespace).items()


def applied_to(reader: Reader, namespace: Obj) -> list[Obj]:
    quotas = reader.table(CLUSTER_RESOURCE_QUOTAS).lookup(indexes.everything, None)
    return sorted((quota for quota in quotas if selects(quota, namespace)), key=name_of)


class Applied(Storage):
    def _all(self, call: Call) -> list[Obj]:
        return [
            quota | {"kind": call.resource.kind, "metadata": quota["metadata"] | {"namespace": name}}
            for (_, name), row in sorted(call.registry.table(NAMESPACES).rows.items())
            if call.namespace in ("", name)
            for quota in applied_to(call.registry, row.obj)
        ]

    async def get(self, call: Call) -> Obj:
        for quota in self._all(call):
            if name_of(quota) == call.name:
                return quota
        raise errors.not_found(call.resource, call.name)

    async def list(self, call: Call, query: Query) -> Page:
        return Page([StoredObject(each) for each in self._all(call) if query.labels.matches(labels_of(each))], {})


APPLIED_CLUSTER_RESOURCE_QUOTAS = LastInDiscovery(
    api_version=API_VERSION,
    kind="AppliedClusterResourceQuota",
    plural="appliedclusterresourcequotas",
    namespaced=True,
    verbs=("get", "list"),
    storage=Applied(),
    columns=(NAME, AGE),
)
