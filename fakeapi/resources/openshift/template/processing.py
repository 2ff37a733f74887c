"""Processing a Template: its parameters get values, which are then put into its objects."""

import random
import re
from collections.abc import Mapping
from typing import Any

import orjson

from fakeapi.meta import errors, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.field import FieldError, Verbatim, quote
from fakeapi.meta.objects import Obj, put, without

from . import expression

NAME = "[a-zA-Z0-9_]+"
MAX_SUBSTITUTED = 32 * 1024 * 1024
_AS_TEXT, _AS_JSON = re.compile(rf"\$\{{({NAME})\}}"), re.compile(rf"\$\{{\{{({NAME})\}}\}}")
_KINDS_ONCE_IN_V1 = {
    "apps": "DeploymentConfig",
    "authorization": "ClusterRole ClusterRoleBinding Role RoleBinding RoleBindingRestriction",
    "build": "Build BuildConfig",
    "image": "Image ImageSignature ImageStream ImageStreamImage ImageStreamImport ImageStreamMapping ImageStreamTag",
    "network": "ClusterNetwork EgressNetworkPolicy HostSubnet NetNamespace",
    "oauth": "OAuthAccessToken OAuthAuthorizeToken OAuthClient OAuthClientAuthorization",
    "project": "Project ProjectRequest",
    "quota": "AppliedClusterResourceQuota ClusterResourceQuota",
    "route": "Route",
    "security": "SecurityContextConstraints",
    "template": "BrokerTemplateInstance Template TemplateInstance",
    "user": "Group Identity User UserIdentityMapping",
}
_GROUPED = {kind: f"{group}.openshift.io/v1" for group, kinds in _KINDS_ONCE_IN_V1.items() for kind in kinds.split()}


def fill_parameters(draft: Obj, entropy: random.Random) -> list[FieldError]:
    """Generates the values that are missing, and returns what is wrong with the parameters that still have none."""
    return [
        problem
        for index, parameter in enumerate(draft.get("parameters", ()))
        if "value" not in parameter
        for problem in _fill(f"template.parameters[{index}]", parameter, entropy)
    ]


def _fill(path: str, parameter: Obj, entropy: random.Random) -> Errors:
    name, generator = parameter["name"], parameter.get("generate")
    if generator not in (None, "expression"):
        yield field.invalid(path, generator, f"Unknown generator name '{generator}' for parameter {name}")
        return
    try:
        put(parameter, "value", expression.generate(parameter.get("from", ""), entropy) if generator else None)
    except ValueError as error:
        yield field.invalid(path, _as_go(parameter), str(error))
        return
    if parameter.get("required") and not parameter.get("value"):
        yield field.required(path, f"{path}: parameter {name} is required and must be specified")


def _as_go(parameter: Obj) -> Verbatim:
    names = ("name", "displayName", "description", "value", "generate", "from")
    texts = ", ".join(f"{name[0].upper()}{name[1:]}:{quote(parameter.get(name, ''))}" for name in names)
    return Verbatim(f"v1.Parameter{{{texts}, Required:{field.show(parameter.get('required', False))}}}")


def unusable_objects(template: Obj) -> Errors:
    for index, obj in enumerate(template["objects"] or ()):
        if not isinstance(obj, dict) or not obj.get("kind") or not isinstance(obj["kind"], str):
            detail = f"unable to handle object: Object 'Kind' is missing in '{field.show(obj)}'"
            yield field.invalid(f"item[{index}].objects", obj, detail)


class _Substitution:
    def __init__(self, values: Mapping[str, str]) -> None:
        self._values, self._size = values, 0

    def _value(self, reference: re.Match[str]) -> str:
        value = self._values.get(reference[1], reference[0])
        self._size += len(value)
        if self._size > MAX_SUBSTITUTED:
            raise errors.too_large(f"the template's parameters expand to more than {MAX_SUBSTITUTED} characters")
        return value

    def in_text(self, text: str) -> str:
        whole = _AS_JSON.fullmatch(text)
        return self._value(whole) if whole else _AS_TEXT.sub(self._value, text)

    def within(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.in_text(name): self.within(part) for name, part in value.items()}
        if isinstance(value, list):
            return [self.within(part) for part in value]
        if not isinstance(value, str):
            return value
        text = self.in_text(value)
        try:
            return orjson.loads(text) if _AS_JSON.fullmatch(value) else text
        except orjson.JSONDecodeError:
            return text


def substituted(template: Obj) -> Obj:
    """The template with its values put in. Its objects are neither defaulted nor validated."""
    values = _Substitution({each["name"]: each.get("value", "") for each in template.get("parameters", ())})
    labels = {values.in_text(name): values.in_text(value) for name, value in template.get("labels", {}).items()}
    objects = [_finished(values.within(_portable(obj)), labels) for obj in template["objects"] or ()]
    result = template | {"objects": objects or None}
    put(result, "labels", labels)
    put(result, "message", values.in_text(template.get("message", "")))
    return result


def _portable(obj: Obj) -> Obj:
    """Without its namespace, unless a parameter chooses that."""
    meta = obj.get("metadata")
    if not isinstance(meta, dict) or _AS_TEXT.search(str(meta.get("namespace"))):
        return obj
    return obj | {"metadata": without(meta, "namespace")}


def _finished(draft: Obj, labels: Obj) -> Obj:
    if draft.get("apiVersion") == "v1":
        draft["apiVersion"] = _GROUPED.get(str(draft["kind"]), "v1")
    if labels and isinstance(meta := draft.setdefault("metadata", {}), dict):
        own = meta.get("labels")
        meta["labels"] = (own if isinstance(own, dict) else {}) | labels
    return draft
