"""APIService. One that names a Service hands an API version to it.

Upstream: k8s.io/kube-aggregator/pkg/registry/apiservice.
"""

from collections.abc import Collection, Hashable, Sequence

from fakeapi.meta import checks, conditions, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj
from fakeapi.meta.settings import Settings
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import STATUS, Resource
from fakeapi.rest.strategy import Strategy, WriteContext

from ..install import Bootstrap, served

# By the first label of a Kubernetes group. Any other group has the priority of OpenShift's.
_GROUP_PRIORITIES = {
    "": 18000,
    "apps": 17800,
    "events": 17750,
    "authentication": 17700,
    "authorization": 17600,
    "autoscaling": 17500,
    "batch": 17400,
    "certificates": 17300,
    "networking": 17200,
    "policy": 17100,
    "rbac": 17000,
    "storage": 16800,
    "admissionregistration": 16700,
    "apiextensions": 16700,
    "scheduling": 16600,
    "coordination": 16500,
    "node": 16300,
    "discovery": 16200,
    "resource": 16200,
    "flowcontrol": 16100,
}
_VERSION_PRIORITIES = {"v1.": 1, "v2.autoscaling": 30, "v1.resource.k8s.io": 21, "v1.flowcontrol.apiserver.k8s.io": 21}


def api_version_of(api_service: Obj) -> str:
    return f"{api_service['spec'].get('group', '')}/{api_service['spec']['version']}".removeprefix("/")


def by_remoteness(api_service: Obj) -> Collection[Hashable]:
    """Files an APIService under True if it names a Service."""
    return ("service" in api_service["spec"],)


def _available(obj: Obj, now: str) -> Obj:
    condition = {"type": "Available", "status": "True", "lastTransitionTime": now, "reason": "Local"}
    return obj | {"status": {"conditions": [condition | {"message": "Local APIServices are always available"}]}}


class APIServiceStrategy(Strategy):
    needs_resource_version = True
    allows_bare_finalizers = True
    status_unowned = ("metadata",)
    status_keeps = ("labels", "annotations", "finalizers", "ownerReferences")

    def check_name(self, name: str) -> Sequence[str]:
        return names.path_segment(name)

    def default(self, draft: Obj) -> None:
        if "service" in draft["spec"]:
            draft["spec"]["service"].setdefault("port", 443)

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        if "service" not in draft["spec"]:
            draft |= _available(draft, call.registry.clock.stamp())

    def validate(self, obj: Obj) -> Errors:
        spec = obj["spec"]
        group, version = spec.get("group", ""), spec.get("version", "")
        for key in ("generateName", "name"):
            if (name := obj["metadata"].get(key)) and name != f"{version}.{group}" and not names.path_segment(name):
                detail = f'must be `spec.version+"."+spec.group`: {field.quote(f"{version}.{group}")}'
                yield field.invalid(f"metadata.{key}", name, detail)
        if group:
            yield from checks.follows(names.dns_subdomain, "spec.group", group)
        elif version != "v1":
            yield field.required("spec.group", "only v1 may have an empty group and it better be legacy kube")
        yield from checks.follows(names.dns_1035_label, "spec.version", version)
        for priority, limit in (("groupPriorityMinimum", 20000), ("versionPriority", 1000)):
            if not 0 < spec[priority] <= limit:
                yield field.invalid(f"spec.{priority}", spec[priority], f"must be positive and less than {limit}")
        yield from _validate_backend(spec)

    def validate_status(self, new: Obj, old: Obj) -> Errors:
        for index, condition in enumerate(new["status"].get("conditions", ())):
            at = f"status.conditions[{index}].status"
            yield from checks.one_of(at, condition["status"], ("True", "False", "Unknown"))


def _validate_backend(spec: Obj) -> Errors:
    insecure, bundle = spec.get("insecureSkipTLSVerify"), spec.get("caBundle")
    if (service := spec.get("service")) is None:
        if bundle:
            size = len(bundle.rstrip("=")) * 3 // 4
            yield field.invalid("spec.caBundle", f"{size} bytes", "local APIServices may not have a caBundle")
        if insecure:
            yield field.invalid(
                "spec.insecureSkipTLSVerify", True, "local APIServices may not have insecureSkipTLSVerify"
            )
        return
    yield from (field.required(f"spec.service.{name}") for name in ("namespace", "name") if name not in service)
    for problem in names.port_number(service["port"]):
        yield field.invalid("spec.service.port", service["port"], f"port is not valid: {problem}")
    if insecure and bundle:
        yield field.invalid("spec.insecureSkipTLSVerify", True, "may not be true if caBundle is present")


def _backend(obj: Obj, now: float) -> str:
    service = obj["spec"].get("service")
    return f"{service['namespace']}/{service['name']}" if service else "Local"


def _availability(obj: Obj, now: float) -> str:
    condition = conditions.of(obj, "Available") or {"status": "Unknown"}
    status: str = condition["status"]
    return f"{status} ({condition['reason']})" if status != "True" and "reason" in condition else status


API_SERVICES = Resource(
    api_version="apiregistration.k8s.io/v1",
    kind="APIService",
    plural="apiservices",
    categories=("api-extensions",),
    namespaced=False,
    strategy=APIServiceStrategy(),
    subresources=(STATUS,),
    columns=(NAME, Column("Service", _backend), Column("Available", _availability), AGE),
)


def _local(group: str, version: str) -> Obj:
    name, is_kubernetes = f"{version}.{group}", "." not in group or group.endswith(".k8s.io")
    spec = ({"group": group} if group else {}) | {
        "version": version,
        "groupPriorityMinimum": _GROUP_PRIORITIES.get(group.partition(".")[0], 9900) if is_kubernetes else 9900,
        "versionPriority": _VERSION_PRIORITIES.get(name, 15),
    }
    metadata = {"name": name, "labels": {"kube-aggregator.kubernetes.io/automanaged": "onstart"}}
    return {"kind": API_SERVICES.kind, "apiVersion": API_SERVICES.api_version, "metadata": metadata, "spec": spec}


def _built_in(settings: Settings) -> list[Obj]:
    versions = {(each.group, each.version) for each in served(settings)}
    return [_local(group, version) for group, version in sorted(versions) if group != API_SERVICES.group]


BUILT_IN_API_SERVICES = Bootstrap(90, _built_in, dated=_available, ready_made=True)
