"""Takes each request through authentication, routing and authorization.

Upstream: k8s.io/apiserver/pkg/server/config.go.
"""

import asyncio
from collections.abc import Awaitable, Callable

from aiohttp import web

from fakeapi.auth.keyring import Keyring
from fakeapi.meta import errors
from fakeapi.meta.errors import ApiError
from fakeapi.meta.failures import log_failure
from fakeapi.rest.interfaces import Call, Registry
from fakeapi.schema.json import valid_text

from . import (
    authentication,
    authorization,
    encoding,
    handlers,
    impersonation,
    nonresource,
    oauth,
    options,
    request_info,
    responses,
    sanitize,
)
from .aggregator import Aggregator
from .faults import Faults
from .listener import Listener
from .metrics import Metrics
from .request_log import Entry, RequestLog, without_secrets

CONTROL_PATH = "/fakeapi/"
Control = Callable[[web.BaseRequest, list[str]], Awaitable[web.Response]]
"""Answers the admin's requests under `CONTROL_PATH`. It is handed the parts of the path after that."""


class ApiServer:
    def __init__(self, registry: Registry, keyring: Keyring, control: Control | None = None) -> None:
        self._registry, self._control = registry, control
        self.request_log = RequestLog(registry.clock.now)
        self._faults = Faults(registry)
        self._aggregator, self._metrics = Aggregator(registry), Metrics(registry)
        self._nonresource = nonresource.NonResourceHandler(registry.resources, keyring, self._aggregator)
        self._tls = keyring.ssl_context()
        self._listener: Listener | None = None
        self._writes: dict[asyncio.Task[object] | None, web.BaseRequest] = {}
        self.url = ""
        self.notices: list[str] = []
        """Warnings for whoever next asks for a resource."""
        self.before_call: Callable[[Call], Awaitable[None]] | None = None
        """It sees each authorized request for a resource, before any Fault does."""
        self.await_turn: Callable[[], Awaitable[None]] | None = None
        """What each request waits for before it is served, unless it is to a control route."""

    async def start(self, host: str, port: int) -> None:
        """Port 0 takes a free one. Raises OSError."""
        listener = Listener(self._handle)
        self.url = await listener.open(host, port, self._tls)
        self._listener, self._metrics = listener, Metrics(self._registry)

    async def stop(self) -> None:
        """Stops listening at once, and cuts open watches."""
        listener, self._listener = self._listener, None
        if listener is not None:
            await listener.close()

    def cut_writes(self) -> None:
        """Hangs up on the writes that have begun and not finished, so that none of them takes effect later."""
        for task, request in self._writes.items():
            responses.hang_up(request)
            if task is not None:
                task.cancel()

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        request = sanitize.tidied(request)
        entry, status = self.request_log.begin(request.method, request.path, request.headers.get("User-Agent", "")), 0
        task, is_control = asyncio.current_task(), request.path.startswith(CONTROL_PATH)
        if request.method != "GET" and not is_control and "Upgrade" not in request.headers:
            self._writes[task] = request
        try:
            if self.await_turn is not None and not is_control:
                await self.await_turn()
            response = await self._answer(request, entry)
            status = response.status
            if not response.prepared:
                responses.add_common_headers(request, response)
                encoding.finish(request, response)
            return response
        finally:
            self._writes.pop(task, None)
            if not is_control:
                entry.enter(status)

    async def _answer(self, request: web.BaseRequest, entry: Entry) -> web.StreamResponse:
        try:
            return await self._route(request, entry)
        except ApiError as error:
            response = responses.refusal(entry.refused(error))
            if error.code == 403:  # from the filters for impersonation and authorization
                response.headers.update(responses.NO_SNIFFING)
            return response
        except impersonation.NobodyToImpersonate as error:
            return responses.text(f'Internal Server Error: "{valid_text(request.raw_path)}": {error}\n', 500)
        except ConnectionError:
            raise asyncio.CancelledError from None
        except Exception as error:
            log_failure(f"{request.method} {without_secrets(request.path)} failed", error)
            return responses.refusal(entry.refused(errors.internal(f"{type(error).__name__}: {error}")))

    def _is_built_in(self, group: str) -> bool:
        """Only such a group answers a path that it does not have with a Status."""
        return any(each.group == group and each.strategy.built_in for each in self._registry.resources)

    async def _route(self, request: web.BaseRequest, entry: Entry) -> web.StreamResponse:
        params, path = request.query, request.path
        if path in oauth.PATHS and self._registry.settings.openshift:
            return await oauth.answer(request, self._registry)
        parts = [part for part in path.split("/") if part]
        target = entry.target = request_info.parse(request.method, parts, watch=bool(options.flag(params, "watch")))
        entry.dry_run = "dryRun" in params
        user = authentication.authenticate(self._registry, request)
        entry.user = user.name
        if self._control is not None and path.startswith(CONTROL_PATH):
            if not user.is_admin:
                raise ApiError(403, "Forbidden", f"forbidden: only the cluster's admin may use {CONTROL_PATH}", {})
            return await self._control(request, parts[1:])
        if target is None:
            authorization.authorize_path(self._registry, user, request.method, path)
        else:
            authorization.authorize(self._registry, user, target, params)
        if (api_service := self._aggregator.responsible(parts)) is not None:
            return await self._aggregator.answer(request, api_service, user)
        if target is None:
            page = self._metrics.page() if parts == ["metrics"] else await self._nonresource.answer(request, parts)
            if page.status == 200 and request.method != "GET" and parts[:1] in (["version"], ["api"], ["apis"]):
                raise errors.method_not_allowed()
            return page
        if self._registry.resources.at(target.api_version, target.plural) is None and not self._is_built_in(
            target.group
        ):
            return nonresource.not_found()
        resource = request_info.resolve(self._registry.resources, target)
        manager = options.manager_of(entry.user_agent)
        call = Call(
            self._registry, target.verb, resource, target.namespace, target.name, target.subresource, user, manager
        )
        if self.before_call is not None:
            await self.before_call(call._replace(params=params))
        code = 0
        try:
            response = await handlers.answer(request, call, target.rest, entry, self._faults)
            code = response.status
            if self.notices and not response.prepared:
                responses.add_warnings(response, self.notices)
                self.notices.clear()
            return response
        finally:
            self._metrics.count(request, call, code or entry.status, dry_run=entry.dry_run)
