"""A kopf operator that is sound, unless the variable PLANTED names a fault.

Each Widget gets its settings, a key and one ticket, which it owns, and an entry in a register, which it does not.
"""

import contextlib
import os
import threading

import kopf
from lightkube import ApiError, Client
from lightkube.resources.core_v1 import ConfigMap, Secret, ServiceAccount

PLANTED = os.environ.get("PLANTED", "")
SEEN = "kopf.zalando.org/seen"  # with this prefix, kopf does not take it for an update
api = Client()
tickets_seen, ticket_seen = set(), threading.Condition()


@kopf.on.login()
def login(**arguments):
    return kopf.login_with_kubeconfig(**arguments)


@kopf.on.startup()
def configure(settings, **_):
    settings.posting.enabled = False
    settings.scanning.disabled = True
    settings.execution.default_backoff = 0.2
    settings.networking.error_backoffs = [0.2] * 10


@contextlib.contextmanager
def ignoring(code):
    try:
        yield
    except ApiError as error:
        if error.status.code != code:
            raise


def child(kind, owner, **metadata):
    made = {"metadata": metadata | {"labels": {"widget": owner.meta.name}}}
    kopf.append_owner_reference(made, owner)
    return kind.from_dict(made)


def ensure(obj):
    """Returns whether it had to be created."""
    with ignoring(409):
        return bool(api.create(obj))


def ensure_ticket(body, name):
    ticket = child(ServiceAccount, body, generateName=f"{name}-ticket-")
    if PLANTED == "lose-reply":  # it takes an error to mean that nothing was created
        while not list(api.list(ServiceAccount, labels={"widget": name})):
            try:
                api.create(ticket)
            except Exception:
                api.create(ticket)
    elif PLANTED == "lag":  # it takes a second to be enough for its cache
        with ticket_seen:
            for _ in range(2):
                if name not in tickets_seen:
                    api.create(ticket)
                    ticket_seen.wait_for(lambda: name in tickets_seen, timeout=1)
    elif PLANTED == "stale-list":  # it takes a list from the server's cache to be current
        path = f"/api/v1/namespaces/default/serviceaccounts?resourceVersion=0&labelSelector=widget={name}"
        while not api._client._client.get(path).json()["items"]:
            api.create(ticket)
    else:
        ensure(child(ServiceAccount, body, name=f"{name}-ticket"))


@kopf.on.event("serviceaccounts", labels={"widget": kopf.PRESENT})
def cache(labels, **_):
    with ticket_seen:
        tickets_seen.add(labels["widget"])
        ticket_seen.notify_all()


@kopf.on.event("widgets", annotations={SEEN: kopf.ABSENT})
def nudge(meta, patch, **_):
    """If the reply to the patch that adds its finalizer is lost, kopf 1.45 runs no handler until the next change."""
    if meta.get("finalizers"):
        patch.metadata.annotations[SEEN] = "yes"


@kopf.on.resume("widgets")
@kopf.on.create("widgets")
@kopf.on.update("widgets")
def reconcile(body, name, spec, patch, **_):
    is_new = ensure(child(ConfigMap, body, name=f"{name}-settings"))
    if is_new or PLANTED != "kill":  # the fault takes the settings to prove that the key exists too
        ensure(child(Secret, body, name=f"{name}-key"))
    ensure_ticket(body, name)
    ensure(ConfigMap.from_dict({"metadata": {"name": f"{name}-entry"}}))
    settings = api.get(ConfigMap, f"{name}-settings")
    settings.data = {"color": spec["color"]}
    with contextlib.suppress(ApiError) if PLANTED == "refusal" else contextlib.nullcontext():
        api.replace(settings)
    patch.status["color"] = spec["color"]


def unregister(name, **_):
    with ignoring(404):
        api.delete(ConfigMap, f"{name}-entry")


if PLANTED == "withhold":  # it takes for granted that it sees every deletion, and so sets no finalizer
    kopf.on.event("widgets")(lambda type, name, **_: unregister(name) if type == "DELETED" else None)
else:
    kopf.on.delete("widgets")(unregister)
