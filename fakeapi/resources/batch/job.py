"""Job. Upstream: pkg/registry/batch/job."""

from collections.abc import Iterator

from fakeapi.meta import checks, conditions, field, names, times
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, dig, is_terminating, labels_of, merged, uid_of
from fakeapi.registry.stored import Stored
from fakeapi.resources.apps import workload
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.draft import as_sent
from fakeapi.rest.interfaces import STATUS, Call, Resource
from fakeapi.rest.options import DeleteOptions
from fakeapi.rest.strategy import WriteContext

from ..core import podspec
from . import job_spec, job_status

NAME_LABEL = "batch.kubernetes.io/job-name"
UID_LABEL = "batch.kubernetes.io/controller-uid"
_LABELS = "spec.template.metadata.labels"
_SCHEDULING = {
    "metadata": {"labels": None, "annotations": None},
    "spec": {"nodeSelector": None, "tolerations": None, "schedulingGates": None, "affinity": {"nodeAffinity": None}},
}
"""As a merge patch, removes from a template what may change until the Job first starts."""


def _generated_labels(job: Obj) -> dict[str, str]:
    name, uid = job["metadata"].get("name", ""), uid_of(job)
    return {"controller-uid": uid, "job-name": name, UID_LABEL: uid, NAME_LABEL: name}


def _inherit_labels(draft: Obj) -> None:
    """A Job without labels has its template's: the same dict, so that it gains the generated ones too."""
    if not labels_of(draft) and (labels := labels_of(draft["spec"]["template"])):
        draft["metadata"]["labels"] = labels


def _validate_generated(job: Obj) -> Errors:
    spec, wanted = job["spec"], _generated_labels(job)
    if spec["manualSelector"] or "selector" not in spec:
        return
    labels = spec["template"]["metadata"].get("labels")
    for key, value in wanted.items():
        if key not in (labels or ()):
            yield field.required(f"{_LABELS}[{key}]", f"must be '{value}'")
        elif labels[key] != value:
            yield field.invalid(f"{_LABELS}[{key}]", labels, f"must be '{value}'")
    if (selector := workload.parsed_selector(spec["selector"])) is not None and not selector.matches(wanted):
        yield field.invalid("spec.selector", workload.shown_selector(spec["selector"]), "`selector` not auto-generated")


def _validate_spec(spec: Obj) -> Errors:
    yield from job_spec.validate_spec("spec", spec)
    if (selector := spec.get("selector")) is None:
        yield field.required("spec.selector")
    problems = list(checks.label_selector("spec.selector", selector))
    yield from problems or workload.validate_selects(spec["template"], workload.parsed_selector(selector))


def _validate_completions(spec: Obj, before: Obj) -> Errors:
    """Only an indexed Job can be resized, and only while it runs all its indexes at once."""
    if (completions := spec.get("completions")) == before.get("completions"):
        return
    if not job_spec.is_indexed(spec):
        yield field.immutable("spec.completions", completions)
    elif completions is not None and completions != spec["parallelism"]:
        yield field.invalid("spec.completions", completions, "can only be modified in tandem with spec.parallelism")


def _fixed_template(job: Obj, old: Obj) -> Obj:
    template: Obj = job["spec"]["template"]
    return merged(template, _SCHEDULING) if old["spec"]["suspend"] and "startTime" not in old["status"] else template


class JobStrategy(workload.WorkloadStrategy):
    rechecks_name_prefix = True
    default_propagation = "Orphan"

    def default(self, draft: Obj) -> None:
        spec = draft["spec"]
        if "parallelism" not in spec:
            spec.setdefault("completions", 1)
        spec.setdefault("parallelism", 1)
        spec.setdefault("backoffLimit", 2**31 - 1 if "backoffLimitPerIndex" in spec else 6)
        spec.setdefault("completionMode", "NonIndexed")
        spec.setdefault("suspend", False)
        spec.setdefault("manualSelector", False)
        spec.setdefault("podReplacementPolicy", "Failed" if "podFailurePolicy" in spec else "TerminatingOrFailed")
        _inherit_labels(draft)
        job_spec.default_spec(spec)
        podspec.keep_refused_empties(draft, "spec", "template", "spec")

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        self.drop_disabled(draft)
        spec, meta = draft["spec"], draft["spec"]["template"]["metadata"]
        if spec["manualSelector"]:
            return
        # The real server copies an object whose name it generates, and the copy's labels are its own.
        shares = labels_of(draft) is meta.get("labels") and dig(as_sent(draft), "metadata", "name")
        meta["labels"] = dict(sorted((_generated_labels(draft) | meta.get("labels", {})).items()))
        if shares:
            draft["metadata"]["labels"] = dict(meta["labels"])
        spec.setdefault("selector", {}).setdefault("matchLabels", {}).setdefault(UID_LABEL, uid_of(draft))

    def validate_create(self, obj: Obj) -> Errors:
        spec, name = obj["spec"], obj["metadata"].get("name", "")
        yield from _validate_generated(obj)
        yield from _validate_spec(spec)
        indexed = job_spec.is_indexed(spec) and spec.get("completions", 0) > 0
        if indexed and names.dns_label(host := f"{name}-{spec['completions'] - 1}"):
            yield field.invalid("metadata.name", name, f"will not able to create pod with invalid DNS label: {host}")

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        spec, before = new["spec"], old["spec"]
        yield from _validate_generated(new)
        yield from _validate_spec(spec)
        yield from _validate_completions(spec, before)
        yield from workload.validate_same_selector(new, old)
        if _fixed_template(new, old) != _fixed_template(old, old):
            yield field.immutable("spec.template", spec["template"])
        for name in ("completionMode", "podFailurePolicy", "backoffLimitPerIndex", "managedBy", "successPolicy"):
            if (value := spec.get(name)) != before.get(name):
                yield field.immutable(f"spec.{name}", job_spec.shown(value) if isinstance(value, dict) else value)

    def validate_status(self, new: Obj, old: Obj) -> Errors:
        return job_status.validate_status(new, old)

    def before_commit(self, draft: Obj, old: Obj | None, call: WriteContext) -> None:
        _inherit_labels(draft)

    def spec_warnings(self, spec: Obj) -> Iterator[str]:
        return job_spec.spec_warnings("spec", spec)


class JobREST(Stored):
    async def delete(self, call: Call, options: DeleteOptions) -> Obj:
        if options.propagation is None:
            call.warn(
                "child pods are preserved by default when jobs are deleted; set propagationPolicy=Background "
                "to remove them or set propagationPolicy=Orphan to suppress this warning"
            )
        return await super().delete(call, options)


def _state(job: Obj, now: float) -> str:
    holding = [kind for kind in ("Complete", "Failed") if conditions.is_true(job, kind)]
    holding += ["Terminating"] * is_terminating(job)
    holding += [kind for kind in ("Suspended", "FailureTarget", "SuccessCriteriaMet") if conditions.is_true(job, kind)]
    return holding[0] if holding else "Running"


def _completions(job: Obj, now: float) -> str:
    spec, succeeded = job["spec"], job["status"].get("succeeded", 0)
    if "completions" not in spec and spec["parallelism"] > 1:
        return f"{succeeded}/1 of {spec['parallelism']}"
    return f"{succeeded}/{spec.get('completions', 1)}"


def _duration(job: Obj, now: float) -> str:
    started, ended = job["status"].get("startTime"), job["status"].get("completionTime")
    return times.age(started, times.parse(ended) if ended else now) if started else ""


JOBS = Resource(
    api_version="batch/v1",
    kind="Job",
    plural="jobs",
    categories=("all",),
    namespaced=True,
    strategy=JobStrategy(),
    storage=JobREST(),
    subresources=(STATUS,),
    fields={"status.successful": lambda job: str(job["status"].get("succeeded", 0))},
    unknown_field='field label "{}" not supported for Job',
    columns=(
        NAME,
        Column("Status", _state),
        Column("Completions", _completions),
        Column("Duration", _duration),
        AGE,
        workload.CONTAINERS,
        workload.IMAGES,
        workload.SELECTOR,
    ),
)
