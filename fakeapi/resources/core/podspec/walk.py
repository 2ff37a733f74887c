"""Going through the containers of a pod spec."""

from collections.abc import Iterator

from fakeapi.meta.objects import Obj

CONTAINER_LISTS = ("initContainers", "containers", "ephemeralContainers")
PROBES = ("livenessProbe", "readinessProbe", "startupProbe")


def all_containers(spec: Obj) -> list[Obj]:
    return [container for section in CONTAINER_LISTS for container in spec.get(section) or ()]


def containers_at(path: str, spec: Obj) -> Iterator[tuple[str, Obj]]:
    """Every container with its path."""
    for section in CONTAINER_LISTS:
        for index, container in enumerate(spec.get(section) or ()):
            yield f"{path}.{section}[{index}]", container
