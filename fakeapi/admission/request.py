"""The AdmissionRequest that webhooks are sent, and that CEL expressions know as `request`."""

import uuid

from fakeapi.meta.identity import User, account_user
from fakeapi.meta.objects import Obj
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.rest.interfaces import Call, Resource

from .attributes import Attributes


async def request_for(attributes: Attributes, resource: Resource) -> Obj:
    call, operation, user = attributes.call, attributes.operation, _as_authenticated(attributes.call.user)
    new, old = await attributes.shown(resource)
    name = "" if call.verb == "deletecollection" else call.name
    extra = {key: list(values) for key, values in user.extra.items()}
    about = {
        "uid": str(uuid.uuid4()),
        "kind": _kind(call.inner(resource=resource), new),
        "resource": _resource(resource),
        "subResource": call.subresource,
        "requestKind": _kind(call, new),
        "requestResource": _resource(call.resource),
        "requestSubResource": call.subresource,
        "name": name,
        "namespace": name if resource.name == NAMESPACES.name else call.namespace,
        "operation": operation,
        "userInfo": _filled({"username": user.name, "uid": user.uid, "groups": list(user.groups), "extra": extra}),
    }
    options = None if operation == "CONNECT" else _options(attributes)
    return _filled(about) | {"object": new, "oldObject": old, "dryRun": call.dry_run, "options": options}


def _as_authenticated(user: User) -> User:
    """Our controllers have their rights from `system:masters`. Real ones are in the groups of a service account."""
    *prefix, namespace, name = ["", "", *user.name.split(":")]
    is_account = user.controller and prefix[2:] == ["system", "serviceaccount"]
    return account_user(namespace, name) if is_account else user


def _filled(fields: Obj) -> Obj:
    return {name: value for name, value in fields.items() if value or value == 0}


def _kind(call: Call, new: Obj | None) -> Obj:
    api_version, kind = (new["apiVersion"], new["kind"]) if new and call.verb == "connect" else call.body_type
    group, _, version = api_version.rpartition("/")
    return {"group": group, "version": version, "kind": kind}


def _resource(resource: Resource) -> Obj:
    return {"group": resource.group, "version": resource.version, "resource": resource.plural}


def _options(attributes: Attributes) -> Obj:
    """A patch has those of the create or update that it amounts to."""
    call, operation = attributes.call, attributes.operation
    options: Obj = {"kind": f"{operation.title()}Options", "apiVersion": "meta.k8s.io/v1"}
    options["dryRun"] = ["All"] if call.dry_run else None
    if operation != "DELETE":
        options |= {name: call.params.get(name) for name in ("fieldManager", "fieldValidation")}
    elif (chosen := call.delete_options) is not None:
        assert attributes.old is not None
        granted = call.strategy.grace_period(attributes.old, chosen.grace_period)
        options["gracePeriodSeconds"] = chosen.grace_period if granted is None else granted
        options["preconditions"] = _filled({"uid": chosen.uid, "resourceVersion": chosen.version})
        options["propagationPolicy"] = chosen.propagation
    return _filled(options)
