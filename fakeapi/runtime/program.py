"""A program in a pod is a coroutine that the runner steps, so that it counts as work and runs in a repeatable order."""

import logging
import types
from collections.abc import Awaitable, Callable, Coroutine, Generator, Hashable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from fakeapi.meta.errors import ApiError
from fakeapi.meta.identity import controller_user
from fakeapi.meta.objects import Obj, name_of, namespace_of, uid_of
from fakeapi.rest.interfaces import Resource
from fakeapi.store.indexes import Index

from .context import Context
from .events import Recorder

Subject = tuple[Resource, Index, Hashable]
"""The objects of a resource that are filed under a value, such as `(PODS, by_owner, uid)`."""
_PARKED = object()
T = TypeVar("T")


class Program(NamedTuple):
    """What the kubelet runs for the main container of each pod that `matches`. `main` returns the exit code."""

    matches: Callable[[Obj], bool]
    main: Callable[["Process"], Coroutine[Any, Any, int]]
    manager: str
    delayable: bool = False
    """A PodBehavior's `runSeconds` puts it off, its `logs` stand in for its own, and `Succeeded` keeps it."""
    installed_in: Callable[[Obj], bool] = lambda pod: False
    """The pods whose scripts can call it as a command, by the name `manager`."""


@types.coroutine
def _park() -> Generator[object, None, None]:
    yield _PARKED


class Process:
    """One run of a program. It may wait only through `pause`, `sleep` and `wait`.

    After a restore it starts again from the top. `recall`, `once` and `say` let it find its place.
    """

    name = "program"

    def __init__(
        self,
        context: Context,
        program: Program,
        pod: Obj,
        log: Callable[[str], object],
        on_exit: Callable[[int], object],
        arguments: Sequence[str] = (),
        call: int = 0,
    ) -> None:
        """`call` tells apart the runs that one script starts."""
        self.arguments, self._call = arguments, f"call {call}/" if call else ""
        self.pod, self.log, self.clock = pod, log, context.clock
        self.entropy = context.entropy
        account = pod["spec"].get("serviceAccountName", "default")
        self.api = context.client(controller_user(program.manager, namespace_of(pod), account), program.manager)
        self.events = Recorder(context.events, self.api, name_of(pod))
        self._context, self._on_exit = context, on_exit
        self._coroutine: Coroutine[Any, Any, int] | None = self._main(program)
        context.cleanups[self.kill] = None
        self._resume()

    async def _main(self, program: Program) -> int:
        code: int | None = self.noted("exit code")
        return self.recall("exit code", await program.main(self)) if code is None else code

    def noted(self, name: str) -> Any:
        """What this run of the container last noted under the name, or None."""
        return self.api.notes(uid_of(self.pod)).get(self._full(name))

    def note(self, name: str, value: object) -> None:
        """The value must be JSON. It is part of the cluster's state for as long as the pod is."""
        self.api.note(uid_of(self.pod), self._full(name), value)

    def _full(self, name: str) -> str:
        restarts = sum(status["restartCount"] for status in self.pod["status"].get("containerStatuses", ()))
        return f"{restarts}/{self._call}{name}"

    def recall(self, name: str, value: T) -> T:
        """The value that was first given under this name, such as a deadline."""
        earlier: T | None = self.noted(name)
        if earlier is not None:
            return earlier
        self.note(name, value)
        return value

    def is_first(self, name: str) -> bool:
        """True only the first time that it is asked."""
        first = self.noted(name) is None
        self.note(name, True)
        return first

    def say(self, line: str) -> None:
        """Logs a line, unless it has been said."""
        if self.is_first(line):
            self.log(line)

    async def once(self, name: str, step: Callable[[], Awaitable[object]]) -> None:
        """Takes a step, unless it has been finished."""
        if self.noted(name) is None:
            await step()
            self.note(name, True)

    def kill(self) -> None:
        """Ends it where it waits. `on_exit` is not called."""
        if self._coroutine is not None:
            self._coroutine.close()
            self._coroutine = None
            del self._context.cleanups[self.kill]

    async def pause(self, seconds: float) -> None:
        """A polling interval or the like: see `Manager.pause`."""
        timer = self._context.runner.pause(seconds, self._resume)
        try:
            await _park()
        finally:
            timer.cancel()

    async def sleep(self, seconds: float) -> None:
        """Always takes cluster time."""
        await self.wait(lambda: False, (), until=self.clock.now() + seconds)

    async def wait(self, condition: Callable[[], object], on: Iterable[Subject], *, until: float | None = None) -> bool:
        """Tests the condition after each change to the subjects. False if the cluster time `until` comes first."""
        if condition():
            return True
        stops = [self.api.table(resource).listen(self._resume, index, value) for resource, index, value in on]
        if until is not None:
            stops.append(self.clock.call_at(until, self._resume).cancel)
        try:
            while until is None or self.clock.now() < until:
                await _park()
                if condition():
                    return True
            return False
        finally:
            for stop in stops:
                stop()

    def _resume(self, *cause: object) -> None:
        self._context.runner.enqueue(self, (namespace_of(self.pod), name_of(self.pod)))

    async def work(self, key: Hashable) -> None:
        if self._coroutine is None:
            return
        code: int | None = 1
        try:
            code = await _step(self._coroutine)
        except ApiError as error:
            logging.getLogger("fakeapi").debug("the program in %s was refused: %s", key, error)
            self.log(f"error: {error}")
        finally:
            if code is not None:
                self.kill()
                self._on_exit(code)


@types.coroutine
def _step(coroutine: Coroutine[Any, Any, int]) -> Generator[Any, None, int | None]:
    """Runs to the next wait, or to the exit code. Whatever else it awaits, such as a webhook, is asyncio's business."""
    try:
        awaited = coroutine.send(None)
        while awaited is not _PARKED:
            try:
                yield awaited
            except BaseException as error:
                awaited = coroutine.throw(error)
            else:
                awaited = coroutine.send(None)
    except StopIteration as finished:
        code: int = finished.value
        return code
    return None
