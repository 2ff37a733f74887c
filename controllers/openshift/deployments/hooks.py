"""Lifecycle hooks: a pod to run, or images to tag."""

from fakeapi.helpers import pod_state
from fakeapi.meta import times
from fakeapi.meta.errors import ApiError
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj, dig, key_of, name_of, namespace_of, uid_of
from fakeapi.resources.core.pod.containerlog import stream_name
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.resources.openshift.image.imagestreamtag import IMAGE_STREAM_TAGS
from fakeapi.runtime.program import Process
from fakeapi.store import indexes

from .manifests import HOOK_CONTAINER, hook_pod
from .run import RolloutError, Run, label_of


async def run_hook(run: Run, moment: str) -> None:
    """`moment` is pre, mid or post. Retrying is the kubelet's doing: it restarts the hook's container."""
    if (hook := run.params.get(moment)) is None:
        return
    events, rollout = run.process.events, label_of(run.new)
    try:
        await (_run_pod if "execNewPod" in hook else _tag_images)(run, moment, hook)
    except (RolloutError, ApiError) as error:
        if hook["failurePolicy"] == "Ignore":
            message = f"The {moment}-hook failed: {error} (ignore), rollout of {rollout} will continue"
            events.warning(run.config, "Failed", message)
            return
        why = f"{error}, aborting rollout of {rollout}"
        events.warning(run.config, "Failed", f"The {moment}-hook failed: {why}")
        raise RolloutError(f"{moment} hook failed: the {moment} hook failed: {why}") from None
    events.normal(run.config, "Completed", f"The {moment}-hook for rc {rollout} completed successfully")


def _announce(run: Run, moment: str, what: str) -> None:
    if run.process.is_first(f"{moment} announced"):
        run.process.events.normal(run.config, "Started", f"Running {moment}-hook {what} for rc {label_of(run.new)}")


def _container(run: Run, action: Obj) -> Obj:
    containers: list[Obj] = run.new["spec"]["template"]["spec"]["containers"]
    for container in containers:
        if container["name"] == action["containerName"]:
            return container
    raise RolloutError(f"no container named '{action['containerName']}' found in rc template")


async def _tag_images(run: Run, moment: str, hook: Obj) -> None:
    api = run.process.api
    pairs = [(_container(run, action)["image"], action["to"]) for action in hook.get("tagImages", ())]
    shown = ",".join(f"image {quote(image)} as {quote(target['name'])}" for image, target in pairs)
    _announce(run, moment, f"(TagImages) {shown}")
    for image, target in pairs:
        metadata = {"namespace": target.get("namespace", namespace_of(run.new)), "name": target["name"]}
        tag = {"from": {"kind": "DockerImage", "name": image}}
        await api.update(IMAGE_STREAM_TAGS, {"metadata": metadata, "tag": tag})
        run.process.say(f"--> {moment}: Tagged {quote(image)} into {target.get('namespace', '')}/{target['name']}")


async def _run_pod(run: Run, moment: str, hook: Obj) -> None:
    process, action = run.process, hook["execNewPod"]
    _announce(run, moment, f"({quote(' '.join(action['command']))})")
    now = process.clock.now()
    elapsed = int(now - times.parse(dig(process.pod, "status", "startTime", default=times.stamp(now))))
    manifest = hook_pod(run.new, run.config["spec"]["strategy"], moment, hook, _container(run, action), elapsed)
    pod = process.api.find(PODS, key_of(manifest))
    if process.recall(f"{moment} had ended", pod is not None and pod_state.is_finished(pod)):  # in an earlier call
        if dig(pod, "status", "phase") != "Succeeded":
            process.say(f"--> {moment}: Failed")
            raise RolloutError(dig(pod, "status", "message", default=""))
        process.say(f"--> {moment}: Hook pod already succeeded")
        return
    if pod is None:
        try:
            pod = await process.api.create(PODS, manifest)
        except ApiError as error:
            raise RolloutError(f"couldn't create lifecycle pod for {name_of(run.new)}: {error}") from None
    process.say(f"--> {moment}: Running hook pod ...")
    ended = await _attend(process, moment, pod)
    if dig(ended, "status", "phase") != "Succeeded":
        process.say(f"--> {moment}: Failed")
        raise RolloutError(dig(ended, "status", "message", default=""))
    process.say(f"--> {moment}: Success")


async def _attend(process: Process, moment: str, pod: Obj) -> Obj | None:
    """Copies the output of each of the pod's tries to the deployer's log. Returns the finished pod, unless it went."""
    logs, uid = process.api.logs, uid_of(pod)
    attempt, copied = process.noted(f"{moment} relayed") or (0, 0)

    def relay() -> bool:
        nonlocal attempt, copied
        if (current := process.api.find_uid(uid)) is None:
            return True
        restarts = sum(status["restartCount"] for status in current["status"].get("containerStatuses", ()))
        while True:
            then = {"status": {"containerStatuses": [{"name": HOOK_CONTAINER, "restartCount": attempt}]}}
            lines = logs.read(uid, stream_name(then, HOOK_CONTAINER))
            for line in lines[copied:]:
                process.log(line.text)
            copied = len(lines)
            process.note(f"{moment} relayed", (attempt, copied))
            if attempt >= restarts:
                return pod_state.is_finished(current)
            attempt, copied = attempt + 1, 0
            process.say(f"--> {moment}: Retrying hook pod (retry #{attempt})")

    await process.wait(relay, [(PODS, indexes.by_name, key_of(pod))])
    return process.api.find_uid(uid)
