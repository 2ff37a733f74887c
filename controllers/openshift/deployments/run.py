"""One run of the deployer: what its strategies and hooks work with."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from fakeapi.meta import errors
from fakeapi.meta.objects import Obj, key_of, name_of
from fakeapi.resources.core.replicationcontroller import REPLICATION_CONTROLLERS
from fakeapi.runtime.program import Process
from fakeapi.store import indexes


class RolloutError(Exception):
    """Its message is the last line of the deployer's log."""


class Reached(Exception):
    """The rollout has come as far as `--until` asked. Its message is the last line of this call's output."""


def label_of(obj: Obj) -> str:
    return "/".join(key_of(obj))


@dataclass(frozen=True)
class Run:
    """`new` and `old` are the ReplicationControllers as they were at the start; `current` has them as they are."""

    process: Process
    config: Obj
    params: Obj
    new: Obj
    old: Obj | None
    desired: int
    until: str = ""
    """Where to stop: `start`, `pre`, `mid` or a percentage. Anything else is ignored."""

    @property
    def until_percent(self) -> int | None:
        return int(self.until[:-1]) if re.fullmatch("[-+]?[0-9]{1,9}%", self.until) else None

    def stop_at(self, condition: str, message: str) -> None:
        if self.until == condition:
            raise Reached(message)

    def stop_within(self, least: int, most: int) -> None:
        if self.until_percent is not None and least <= self.until_percent <= most:
            raise Reached(f"Reached {self.until}")

    def current(self, rollout: Obj) -> Obj:
        if (found := self.process.api.find(REPLICATION_CONTROLLERS, key_of(rollout))) is None:
            raise errors.not_found(REPLICATION_CONTROLLERS, name_of(rollout))
        return found

    def available(self) -> int:
        """New pods that have been ready for `minReadySeconds`."""
        count: int = self.current(self.new)["status"].get("availableReplicas", 0)
        return count

    def deadline(self, step: str) -> float:
        """It runs from the first time that the step asks, so a restore does not put it off."""
        return self.process.recall(f"deadline {step}", self.process.clock.now() + float(self.params["timeoutSeconds"]))

    async def wait(self, rollout: Obj, condition: Callable[[], object], until: float) -> bool:
        subject = REPLICATION_CONTROLLERS, indexes.by_name, key_of(rollout)
        return await self.process.wait(condition, [subject], until=until)

    async def annotate(self, rollout: Obj, annotations: dict[str, str | None]) -> None:
        await self.process.api.patch(REPLICATION_CONTROLLERS, rollout, {"metadata": {"annotations": annotations}})

    async def scale(self, rollout: Obj, size: int) -> bool:
        """Whether it came to have so many pods in time, ready or not."""
        until = self.deadline(f"scale {name_of(rollout)} {size}")
        await self.process.api.patch(REPLICATION_CONTROLLERS, rollout, {"spec": {"replicas": size}}, "scale")
        await self.process.pause(self.params.get("intervalSeconds", 1))
        return await self.wait(rollout, lambda: self.current(rollout)["status"].get("replicas", 0) == size, until)
