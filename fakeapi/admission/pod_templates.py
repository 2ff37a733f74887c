"""Where the kinds that make pods keep their templates."""

from fakeapi.meta.objects import Obj, dig
from fakeapi.rest.interfaces import Call

TEMPLATES = {
    "podtemplates": ("template",),
    "cronjobs.batch": ("spec", "jobTemplate", "spec", "template"),
    **dict.fromkeys(("replicationcontrollers", "jobs.batch"), ("spec", "template")),
    **{f"{kind}s.apps": ("spec", "template") for kind in ("replicaset", "deployment", "statefulset", "daemonset")},
}
WITH_CONFIGS = TEMPLATES | {"deploymentconfigs.apps.openshift.io": ("spec", "template")}


def template_of(call: Call, obj: Obj | None) -> Obj | None:
    """Returns the pod template of a workload. A pod is its own."""
    template: Obj | None = dig(obj, *WITH_CONFIGS.get(call.resource.name, ()))
    return template
