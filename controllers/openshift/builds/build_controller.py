"""Takes a Build from New to its end: starts its pod when its turn has come, and then follows that pod."""

from collections.abc import Collection, Hashable, Iterable

from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import (
    Key,
    Obj,
    controller_of,
    copy,
    dig,
    is_terminating,
    key_of,
    merged,
    namespace_of,
    uid_of,
)
from fakeapi.resources.core.configmap import CONFIG_MAPS
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.resources.core.serviceaccount import SERVICE_ACCOUNTS
from fakeapi.resources.openshift.build import model
from fakeapi.resources.openshift.build.build import BUILDS
from fakeapi.resources.openshift.build.model import FINAL, phase_of
from fakeapi.resources.openshift.image.imagestream import IMAGE_STREAMS
from fakeapi.resources.openshift.image.references import repository_of, resolve, stream_key

from ..base import OpenShiftController, infra_user
from . import manifests, policy
from .progress import FAILURE, State, state_from, status_in

_EVENTS = {
    "Running": ("BuildStarted", "is now running"),
    "Complete": ("BuildCompleted", "completed successfully"),
    "Failed": ("BuildFailed", "failed"),
    "Error": ("BuildFailed", "failed"),
    "Cancelled": ("BuildCancelled", "has been cancelled"),
}


def by_need(build: Obj) -> Collection[Hashable]:
    """A new build, under the kind and key of each object that it may be waiting for."""
    if phase_of(build) != "New":
        return ()
    namespace = namespace_of(build)
    references = [model.output_of(build), *(part["from"] for part in model.inputs_of(build["spec"]))]
    streams = {("ImageStream", stream_key(each, namespace)) for each in references if each}
    return [("ServiceAccount", (namespace, manifests.account_of(build))), *streams]


class BuildController(OpenShiftController):
    name = "build"
    user = infra_user(name)
    resource = BUILDS
    owns = (PODS,)

    def start(self) -> None:
        super().start()
        self.watch(BUILDS, self._next_in_line)
        self.watch(IMAGE_STREAMS, self._in_need)
        self.watch(SERVICE_ACCOUNTS, self._in_need)

    def _in_need(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        return () if new is None else map(key_of, self.api.lookup(BUILDS, by_need, (new["kind"], key_of(new))))

    def _next_in_line(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        """When a build ends, the first that waits gets a look, and so do those that need not queue."""
        if old is None or phase_of(old) in FINAL or (new is not None and phase_of(new) not in FINAL):
            return ()
        waiting = self._siblings(old, "waiting")
        first = min(waiting, key=model.number_of, default=None)
        return [key_of(build) for build in waiting if build is first or policy.policy_of(build) == "Parallel"]

    def _siblings(self, build: Obj, stage: str) -> list[Obj]:
        return self.api.lookup(BUILDS, policy.by_stage, (namespace_of(build), model.config_name_of(build), stage))

    async def reconcile(self, key: Key) -> None:
        if (build := self.api.find(BUILDS, key)) is None or is_terminating(build):
            return
        found = self.api.find(PODS, model.pod_key(build))
        pod = found if found is not None and dig(controller_of(found), "uid") == uid_of(build) else None
        if phase_of(build) in FINAL:
            if "completionTimestamp" not in build["status"]:  # someone else ended it
                await self._move(build, State(phase_of(build)), pod)
        elif build["status"].get("cancelled"):
            if pod is not None:
                await self.api.delete(PODS, pod)
            await self._move(build, State("Cancelled", "CancelledBuild"), pod)
        elif build["spec"]["strategy"]["type"] == "JenkinsPipeline":
            return
        elif phase_of(build) != "New":
            failure = None if pod is None else self.api.notes(uid_of(pod)).get(FAILURE)
            await self._move(build, state_from(pod, failure), pod)
        elif pod is not None or await self._has_turn(build):
            await self._start(build, pod)

    async def _has_turn(self, build: Obj) -> bool:
        if policy.policy_of(build) == "SerialLatestOnly":
            for older in policy.ahead_of(build, self._siblings(build, "waiting")):
                await self.api.patch(BUILDS, older, {"status": {"cancelled": True}})
        return policy.may_run(build, self._siblings(build, "waiting"), self._siblings(build, "active"))

    async def _start(self, build: Obj, pod: Obj | None) -> None:
        resolved = copy(build)
        if obstacle := self._resolve(resolved):
            await self._move(build, State("New", obstacle), None)
            return
        try:
            pod = pod or await self.api.create(PODS, manifests.pod_for(resolved))
            for config_map in manifests.config_maps_for(build, pod, self.api.ca_certificate):
                await self._ensure_config_map(config_map)
        except ApiError as error:
            if error.reason == "AlreadyExists":
                await self._move(build, State("Error", "BuildPodExists"), None)
                return
            self.events.warning(build, "FailedCreate", f"Error creating build pod: {error}")
            await self._move(build, State("New", "CannotCreateBuildPod"), None)
            raise
        started = {
            "metadata": {"annotations": {model.POD_NAME: key_of(pod)[1]}},
            "status": {"outputDockerImageReference": resolved["status"].get("outputDockerImageReference")},
        }
        await self._move(merged(build, started), State("Pending"), pod)

    async def _ensure_config_map(self, config_map: Obj) -> None:
        """One that is left over from an earlier pod of this name is taken over."""
        if (present := self.api.find(CONFIG_MAPS, key_of(config_map))) is None:
            await self.api.create(CONFIG_MAPS, config_map)
        else:
            await self.api.patch(CONFIG_MAPS, present, config_map)

    def _resolve(self, draft: Obj) -> str:
        """Puts pull specs in place of references. Returns the reason why the build must wait, if there is one."""
        namespace, output = namespace_of(draft), model.output_of(draft)
        if output.get("kind") == "ImageStreamTag":
            if self.api.find(IMAGE_STREAMS, stream := stream_key(output, namespace)) is None:
                return "InvalidOutputReference"
            output = {"kind": "DockerImage", "name": f"{repository_of(*stream)}:{output['name'].partition(':')[2]}"}
        if output:
            draft["spec"]["output"]["to"], draft["status"]["outputDockerImageReference"] = output, output["name"]
        for part in model.inputs_of(draft["spec"]):
            if (image := resolve(self.api, part["from"], namespace)) is None:
                return "InvalidImageReference"
            part["from"] = {"kind": "DockerImage", "name": image}
        if self.api.find(SERVICE_ACCOUNTS, (namespace, manifests.account_of(draft))) is None:
            return "CannotRetrieveServiceAccount"
        return ""

    async def _move(self, build: Obj, state: State, pod: Obj | None) -> None:
        if (status := status_in(state, build["status"], pod, self.clock.stamp())) == build["status"]:
            return
        await self.api.update(BUILDS, build | {"status": status})
        if state.phase != phase_of(build) and state.phase in _EVENTS:
            reason, news = _EVENTS[state.phase]
            self.events.normal(build, reason, f"Build {'/'.join(key_of(build))} {news}")
