"""The triggers of a DeploymentConfig, and the causes that they leave in `status.details`."""

from collections.abc import Iterable

from fakeapi.meta.objects import Obj

_MESSAGES = {"ConfigChange": "config change", "ImageChange": "image change", "Manual": "manual change"}


def has_trigger(config: Obj, kind: str) -> bool:
    return any(trigger.get("type") == kind for trigger in config["spec"]["triggers"])


def image_triggers(config: Obj) -> list[Obj]:
    """The parameters of each."""
    return [
        trigger["imageChangeParams"]
        for trigger in config["spec"]["triggers"]
        if trigger.get("type") == "ImageChange" and "imageChangeParams" in trigger
    ]


def are_resolved(config: Obj) -> bool:
    return all("lastTriggeredImage" in trigger for trigger in image_triggers(config))


def containers_of(template: Obj) -> list[Obj]:
    """All that an image trigger can name."""
    return [*template["spec"].get("initContainers", ()), *(template["spec"].get("containers") or ())]


def set_image(draft: Obj, trigger: Obj, image: str) -> None:
    """Gives the image to the containers that one of the draft's image triggers names."""
    for container in containers_of(draft["spec"]["template"]):
        if container["name"] in trigger.get("containerNames", ()):
            container["image"] = trigger["lastTriggeredImage"] = image


def details(kind: str) -> Obj:
    return {"message": _MESSAGES[kind], "causes": [{"type": kind}]}


def image_details(sources: Iterable[Obj]) -> Obj:
    causes = [{"type": "ImageChange", "imageTrigger": {"from": source}} for source in sources]
    return details("ImageChange") | {"causes": causes}
