"""Compiles the CEL expressions of admission policies and match conditions.

Upstream: k8s.io/apiserver/pkg/admission/plugin/cel.
"""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import orjson

from fakeapi.meta import field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj
from fakeapi.schema.cel import RESERVED_WORDS, CelError, Unavailable

if TYPE_CHECKING:
    from fakeapi.schema.cel.program import Program
    from fakeapi.schema.cel.types import Type

Compiled: TypeAlias = "Program | CelError | Unavailable"
"""A program, or why there is none."""


class Policy(NamedTuple):
    variables: list[tuple[str, Compiled]]
    conditions: list[Compiled]
    validations: list[tuple[Compiled, "Compiled | None"]]
    """Each has its `expression` and its `messageExpression`."""
    audit_annotations: list[Compiled]

    def unenforced(self, name: str) -> list[str]:
        """Returns a warning for each reason for which some expression cannot run."""
        tests = (each for pair in (*self.variables, *self.validations) for each in pair)
        reasons = [
            each for each in (*tests, *self.conditions, *self.audit_annotations) if isinstance(each, Unavailable)
        ]
        return list(
            dict.fromkeys(f"fakeapi does not enforce the ValidatingAdmissionPolicy {name}: {why}" for why in reasons)
        )


def is_identifier(name: str) -> bool:
    return name.isascii() and name.isidentifier() and name not in RESERVED_WORDS


@cache
def declarations() -> Mapping[str, "Type"]:
    """Returns the variables that every expression has. `authorizer`, `params` and `variables` are not among them."""
    from fakeapi.schema.cel.types import BOOL, DYN, INT, STRING, TIMESTAMP, list_of, map_of, object_of

    def declared(name: str, texts: str = "", /, **others: "Type") -> "Type":
        return object_of(f"kubernetes.{name}", **dict.fromkeys(texts.split(), STRING), **others)

    texts, labels = list_of(STRING), map_of(STRING, STRING)
    kind = declared("GroupVersionKind", "group version kind")
    resource = declared("GroupVersionResource", "group version resource")
    request = declared(
        "AdmissionRequest",
        "subResource requestSubResource name namespace operation",
        kind=kind,
        requestKind=kind,
        resource=resource,
        requestResource=resource,
        userInfo=declared("UserInfo", "username uid", groups=texts, extra=map_of(STRING, texts)),
        dryRun=BOOL,
        options=DYN,
    )
    metadata = declared(
        "NamespaceMetadata",
        "name generateName namespace UID resourceVersion",
        labels=labels,
        annotations=labels,
        creationTimestamp=TIMESTAMP,
        deletionTimestamp=TIMESTAMP,
        deletionGracePeriodSeconds=INT,
        generation=INT,
        finalizers=texts,
    )
    condition = declared("NamespaceCondition", "status type message reason", lastTransitionTime=TIMESTAMP)
    status = declared("NamespaceStatus", "phase", conditions=list_of(condition))
    namespace = declared(
        "Namespace", metadata=metadata, spec=declared("NamespaceSpec", finalizers=texts), status=status
    )
    return {"object": DYN, "oldObject": DYN, "request": request, "namespaceObject": namespace}


def _scope(*, has_params: bool, has_authorizer: bool = True) -> dict[str, "Type"]:
    from fakeapi.schema.cel.library.authorizer import AUTHORIZER, RESOURCE_CHECK
    from fakeapi.schema.cel.types import DYN

    authorizers = {"authorizer": AUTHORIZER, "authorizer.requestResource": RESOURCE_CHECK} if has_authorizer else {}
    return {**declarations(), **authorizers, **({"params": DYN} if has_params else {})}


def compiled(text: str, scope: Mapping[str, "Type"], *wanted: str) -> Compiled:
    """`wanted` names the types that the result may have. With none, it may have any."""
    from fakeapi.schema.cel.program import Program, why_not_compiled

    try:
        program = Program(text, scope)
    except CelError as error:
        return CelError(why_not_compiled(error))
    except Unavailable as why:
        return why.with_traceback(None)
    if wanted and program.type.name not in wanted:
        choice = wanted[0] if len(wanted) == 1 else f"one of [{' '.join(wanted)}]"
        return CelError(f"must evaluate to {choice} but got {program.type.full_name}")
    return program


def problems(path: str, text: str, found: Compiled) -> Errors:
    """What fakeapi cannot compile is taken to be right. The strategy warns of it."""
    if isinstance(found, CelError) and str(found).startswith("program instantiation"):
        yield field.internal(path, str(found))
    elif isinstance(found, CelError):
        yield field.invalid(path, text, str(found))


@lru_cache(maxsize=1024)
def condition(text: str, *, has_params: bool = False) -> Compiled:
    return compiled(text, _scope(has_params=has_params), "bool")


def compile_variables(spec: Obj, scope: dict[str, "Type"]) -> list[tuple[str, Compiled]]:
    """Declares a policy's `variables` in the scope. Each may use those before it."""
    from fakeapi.schema.cel.types import DYN, Type

    def declared(of: Type) -> Type:
        """Only scalars, lists and maps keep their type."""
        if of.name in ("list", "map"):
            return Type(of.name, tuple(map(declared, of.params)))
        return DYN if of.params or of.fields is not None or of.name.startswith("net.") else of

    found = []
    fields: dict[str, Type] = {}
    for variable in spec.get("variables", ()):
        scope["variables"] = Type("kubernetes.variables", fields=fields)
        program = compiled(variable["expression"], scope)
        fields[variable["name"]] = DYN if isinstance(program, Exception) else declared(program.type)
        found.append((variable["name"], program))
    return found


def of_policy(spec: Obj) -> Policy:
    return _of_policy(orjson.dumps(spec))


@lru_cache(maxsize=512)
def _of_policy(encoded: bytes) -> Policy:
    spec = orjson.loads(encoded)
    scope = _scope(has_params=(has_params := "paramKind" in spec))
    variables = compile_variables(spec, scope)
    for_messages = {name: of for name, of in scope.items() if not name.startswith("authorizer")}
    return Policy(
        variables,
        [condition(each["expression"], has_params=has_params) for each in spec.get("matchConditions", ())],
        [
            (
                compiled(each["expression"], scope, "bool"),
                compiled(each["messageExpression"], for_messages, "string") if "messageExpression" in each else None,
            )
            for each in spec.get("validations", ())
        ],
        [compiled(each["valueExpression"], scope, "string", "null_type") for each in spec.get("auditAnnotations", ())],
    )
