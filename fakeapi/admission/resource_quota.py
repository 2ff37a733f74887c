"""ResourceQuota: a write must fit into each quota of its namespace, and is booked there before it is stored.

Upstream: k8s.io/apiserver/pkg/admission/plugin/resourcequota.

Only a quota's status counts, so one that no controller has looked at limits nothing.
"""

from fakeapi.meta.errors import ApiError
from fakeapi.meta.identity import API_SERVER_USER
from fakeapi.meta.objects import NOTHING, Obj, name_of
from fakeapi.resources.core.resourcequota import RESOURCE_QUOTAS
from fakeapi.resources.quota.evaluators import Evaluator, evaluator_of
from fakeapi.resources.quota.resource_list import ZERO, ResourceList, added, amounts
from fakeapi.resources.quota.scopes import terms_of
from fakeapi.rest.interfaces import Admission, Call
from fakeapi.store import indexes

from .errors import forbidden


class QuotaAdmission(Admission):
    configured_by = RESOURCE_QUOTAS

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        quotas = call.registry.table(RESOURCE_QUOTAS)
        if not quotas.bucket(indexes.by_namespace, call.namespace):
            return
        assert new is not None
        if not call.has_own_kind or (evaluator := evaluator_of(call.resource.name)) is None:
            return
        if call.subresource if old is None else not evaluator.charges_update(call.subresource, new, old):
            return
        booked: set[str] = set()
        while True:
            left = [each for each in quotas.lookup(indexes.by_namespace, call.namespace) if name_of(each) not in booked]
            charged = charged_quotas(call, evaluator, sorted(left, key=name_of), new, old)
            try:
                for quota in () if call.dry_run else charged:
                    await _book(call, quota)
                    booked.add(name_of(quota))
            except ApiError as error:
                if error.reason not in ("Conflict", "NotFound"):  # else it changed while a webhook was thinking
                    raise
            else:
                return


async def _book(call: Call, quota: Obj) -> None:
    key = call.namespace, name_of(quota)
    write = Call(call.registry, "update", RESOURCE_QUOTAS, *key, "status", API_SERVER_USER, "kube-apiserver")
    await call.registry.update(write, quota)


def charged_quotas(call: Call, evaluator: Evaluator, quotas: list[Obj], new: Obj, old: Obj | None) -> list[Obj]:
    """The quotas that the write takes more of, as they are afterwards. Raises if one does not allow it."""
    concerned = []
    for quota in quotas:
        names = sorted(filter(evaluator.measures, quota["status"].get("hard", ())))
        if not names or not _covers(evaluator, quota, new):
            continue
        if missing := evaluator.unspecified(names, new):
            listed = "; ".join(f"{name} for: {','.join(containers)}" for name, containers in missing.items())
            raise forbidden(call, new, f"failed quota: {name_of(quota)}: must specify {listed}")
        if any(name not in quota["status"].get("used", ()) for name in names):
            raise forbidden(call, new, f"status unknown for quota: {name_of(quota)}, resources: {','.join(names)}")
        concerned.append(quota)

    now, charged = call.registry.clock.now(), []
    usage = evaluator.usage(new, now) if concerned else {}
    for quota in concerned:
        status = quota["status"]
        before = evaluator.usage(old, now) if old is not None and _covers(evaluator, quota, old) else NOTHING
        more = {
            name: size._replace(millis=growth)
            for name, size in usage.items()
            if name in status["hard"] and (growth := size.millis - before.get(name, ZERO).millis) > 0
        }
        hard, used = amounts(status["hard"]), amounts(status["used"])
        after = added(used, more)
        if over := sorted(name for name in more if after[name].millis > hard[name].millis):
            figures = f"requested: {_listed(more, over)}, used: {_listed(used, over)}, limited: {_listed(hard, over)}"
            raise forbidden(call, new, f"exceeded quota: {name_of(quota)}, {figures}")
        if more:
            raised = status["used"] | {name: str(after[name]) for name in more}
            charged.append(quota | {"status": status | {"used": raised}})
    return charged


def _covers(evaluator: Evaluator, quota: Obj, obj: Obj) -> bool:
    return all(evaluator.in_scope(term, obj) for term in terms_of(quota["spec"]))


def _listed(figures: ResourceList, names: list[str]) -> str:
    return ",".join(f"{name}={figures[name]}" for name in names)
