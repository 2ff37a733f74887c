"""LimitRange, and the admission plugin that applies it."""

from conformance.client import Obj
from conformance.harness import Recorder, scenario
from conformance.harness.kinds import PODS

from .manifests import CLAIMS, DRY, LIMIT_RANGES, claim, pod_of, resize, sized


def limit_range(*items: Obj) -> Obj:
    return LIMIT_RANGES("sizes", spec={"limits": list(items)})


def cpu(kind: str = "Container", **figures: str) -> Obj:
    return {"type": kind} | {section: {"cpu": figure} for section, figure in figures.items()}


@scenario()
def limit_range_defaults(api: Recorder) -> None:
    item = {"type": "Container", "max": {"cpu": "2", "memory": "1024Mi"}, "min": {"ephemeral-storage": "1Ki"}}
    api.replace(LIMIT_RANGES, limit_range(item | {"default": {"cpu": "0.5001"}}, cpu("Pod", max="4")))
    api.table(LIMIT_RANGES)
    api.patch(LIMIT_RANGES, "sizes", {"spec": {"limits": [cpu(min="1m")]}})
    api.create(LIMIT_RANGES, LIMIT_RANGES("empty"))
    api.delete(LIMIT_RANGES, "sizes")


@scenario()
def invalid_limit_ranges(api: Recorder) -> None:
    for items in (
        [{}],
        [{"type": "Node"}, {"type": "example.com/Thing", "max": {"things": "1"}}],
        [cpu(), cpu()],
        [{"type": "Container", "max": {"pods": "1"}}],
        [{"type": "Pod", "min": {"no good": "1"}}],
        [cpu("Pod", default="1", defaultRequest="1")],
        [{"type": "PersistentVolumeClaim", "default": {"storage": "1"}}],
        [cpu(min="2", max="1")],
        [cpu(min="2", max="3", default="4", defaultRequest="5")],
        [cpu(maxLimitRequestRatio="0.5")],
        [cpu(min="300m", max="1", maxLimitRequestRatio="4")],
        [cpu(min="0", max="1", maxLimitRequestRatio="4")],
        [cpu(min="-1")],
        [{"type": "Container", "default": {"example.com/gpu": "2"}, "defaultRequest": {"example.com/gpu": "1"}}],
    ):
        api.create(LIMIT_RANGES, limit_range(*items), query=DRY)


@scenario()
def containers_get_default_sizes(api: Recorder) -> None:
    item = {"type": "Container", "default": {"cpu": "1", "memory": "1Gi"}, "defaultRequest": {"cpu": "100m"}}
    api.quiet.create(LIMIT_RANGES, limit_range(item))
    api.create(PODS, pod_of("bare", sized(), sized("half", limits={"cpu": "2"}), initContainers=[sized("first")]))
    api.create(PODS, pod_of("complete", sized(limits={"cpu": "2", "memory": "1Mi"})))
    api.create(PODS, pod_of("above-the-default-limit", sized(requests={"cpu": "2"})))


@scenario()
def containers_stay_within_bounds(api: Recorder) -> None:
    api.quiet.create(LIMIT_RANGES, limit_range(cpu(min="100m", max="1", maxLimitRequestRatio="2500m")))
    for request, limit in (("50m", "60m"), ("1", "2"), ("300m", "1"), ("400m", "1"), ("0", "0"), ("10m", "3")):
        api.create(PODS, pod_of("one", sized("main", {"cpu": request}, {"cpu": limit})), query=DRY)
    api.create(PODS, pod_of("init", initContainers=[sized("first", limits={"cpu": "3"})]))
    api.create(PODS, pod_of("", sized(limits={"cpu": "3"})) | {"metadata": {"generateName": "web-"}})


@scenario()
def pods_stay_within_bounds(api: Recorder) -> None:
    item = {"type": "Pod", "min": {"memory": "1Mi"}, "max": {"memory": "1Gi"}, "maxLimitRequestRatio": {"memory": "2"}}
    api.quiet.create(LIMIT_RANGES, limit_range(item))
    big = {"memory": "600Mi"}
    for each in (
        pod_of("bare"),
        pod_of("unlimited", sized(requests=big)),
        pod_of("sum", sized(limits=big), sized("second", limits=big)),
        pod_of("requests", sized(limits=big), sized("second", requests=big)),
        pod_of("in-turn", sized(limits=big), initContainers=[sized("first", limits=big)]),
        pod_of("sidecar", sized(limits=big), initContainers=[sized("first", limits=big, restartPolicy="Always")]),
        pod_of("whole", resources={"limits": {"memory": "2G"}}),
    ):
        api.create(PODS, each)


@scenario()
def claims_stay_within_bounds(api: Recorder) -> None:
    item = {"type": "PersistentVolumeClaim", "min": {"storage": "1Gi"}, "max": {"storage": "2Gi"}}
    api.quiet.create(LIMIT_RANGES, limit_range(item))
    for size in ("1G", "2Gi", "3Gi"):
        api.create(CLAIMS, claim("data", size), query=DRY)


@scenario()
def a_resize_meets_limits_and_other_updates_do_not(api: Recorder) -> None:
    api.quiet.create(LIMIT_RANGES, limit_range(cpu(max="2")))
    api.quiet.create(PODS, pod_of("web", sized("main", {"cpu": "1"}, {"cpu": "2"})))
    api.patch(PODS, "web", resize(limits={"cpu": "3"}), "strategic", sub="resize")
    api.quiet.patch(LIMIT_RANGES, "sizes", {"spec": {"limits": [cpu(max="1")]}})
    api.patch(PODS, "web", {"metadata": {"labels": {"a": "b"}}})
    api.patch(PODS, "web", resize(limits={"cpu": "1"}), "strategic", sub="resize")
