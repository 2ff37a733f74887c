"""The program in a build pod. It builds nothing, and pushes an invented image."""

import orjson

from fakeapi.meta.objects import Obj, controller_of, dig, key_of, labels_of, merged, name_of, namespace_of, uid_of
from fakeapi.resources.openshift.build import model
from fakeapi.resources.openshift.build.build import BUILDS
from fakeapi.resources.openshift.image import pullspec
from fakeapi.resources.openshift.image.imagestream import IMAGE_STREAMS
from fakeapi.resources.openshift.image.mapping import IMAGE_STREAM_MAPPINGS
from fakeapi.resources.openshift.image.references import invented_image
from fakeapi.runtime.program import Process, Program

from ..images import registry
from .progress import FAILURE, PULL_FAILED, PUSH_FAILED

BUILD_SECONDS = 2


def is_builder(pod: Obj) -> bool:
    return model.BUILD_NAME in labels_of(pod) and dig(controller_of(pod), "kind") == "Build"


async def main(process: Process) -> int:
    uid = dig(controller_of(process.pod), "uid")
    if (build := process.api.find_uid(uid)) is not None and build["kind"] == "Build":
        process.say("fakeapi: this build is simulated. Nothing is cloned, built or uploaded.")
        process.say(f"{build['spec']['strategy']['type']} build from {_source(build['spec']['source'])}")
        await process.pause(BUILD_SECONDS)
    if (build := process.api.find_uid(uid)) is None or build["kind"] != "Build":
        process.say("error: the build of this pod does not exist")
        return 1
    secrets = [part.get("pullSecret") for part in model.inputs_of(build["spec"])]
    users = registry.users_of_build(process.api, process.pod, *secrets, build["spec"]["output"].get("pushSecret"))
    for image in _inputs(process.pod):
        if problem := registry.pull_problem(process.api, users, image):
            return _fail(process, PULL_FAILED, f"failed to pull image: {problem}")
    if not (target := build["status"].get("outputDockerImageReference")):
        process.say("Build complete, no image push requested")
        return 0
    digest = process.recall("digest", f"sha256:{process.entropy.getrandbits(256):064x}")
    process.say(f"Pushing image {target} ...")
    if problem := registry.push_problem(process.api, users, target):
        return _fail(process, PUSH_FAILED, f"Failed to push image: {problem}")
    await process.once("push", lambda: _push(process, build, target, digest))
    pushed = {"status": {"output": {"to": {"imageDigest": digest}}}}
    await process.api.modify(BUILDS, key_of(build), lambda current: merged(current, pushed), "details")
    process.say("Push successful")
    return 0


def _inputs(pod: Obj) -> list[str]:
    """Returns the images that the build starts from. Only the pod's copy of the Build has them resolved."""
    variables = {each["name"]: each.get("value") for each in pod["spec"]["containers"][0].get("env", ())}
    try:
        return [str(part["from"]["name"]) for part in model.inputs_of(orjson.loads(variables["BUILD"])["spec"])]
    except (LookupError, TypeError, ValueError):  # someone else has written this pod
        return []


def _fail(process: Process, reason: str, message: str) -> int:
    process.say(f"error: build error: {message}")
    process.api.note(uid_of(process.pod), FAILURE, reason)
    return 1


def _source(source: Obj) -> str:
    inputs = {"Binary": "an upload", "Dockerfile": "a Dockerfile", "Image": "other images", "None": "no source"}
    return inputs.get(source["type"]) or str(source["git"]["uri"])


async def _push(process: Process, build: Obj, target: str, digest: str) -> None:
    """As the internal registry does, which also makes a missing stream. Any other registry leaves no trace."""
    pushed = pullspec.parse(target)
    if pushed.registry != pullspec.INTERNAL_REGISTRY:
        return
    namespace, _, name = pushed.path.partition("/")
    metadata = {"namespace": namespace, "name": name}
    if process.api.find(IMAGE_STREAMS, (namespace, name)) is None:
        await process.api.create(IMAGE_STREAMS, {"metadata": metadata})
    image = invented_image(target, digest, created=process.clock.stamp(), labels=_labels(build))
    mapping = {"metadata": metadata, "tag": pushed.tag or "latest", "image": image}
    await process.api.create(IMAGE_STREAM_MAPPINGS, mapping)


def _labels(build: Obj) -> dict[str, str]:
    own = {"io.openshift.build.name": name_of(build), "io.openshift.build.namespace": namespace_of(build)}
    return own | {label["name"]: label.get("value", "") for label in build["spec"]["output"].get("imageLabels", ())}


BUILDER = Program(is_builder, main, "openshift-builder", delayable=True)
