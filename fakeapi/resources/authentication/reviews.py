"""TokenReview and SelfSubjectReview."""

from fakeapi.meta import errors
from fakeapi.meta.identity import User
from fakeapi.meta.objects import Obj
from fakeapi.rest.authenticator import ISSUER, Credentials, InvalidToken
from fakeapi.rest.interfaces import Call

from .review import review_resource


def user_info(user: User) -> Obj:
    extra = {key: list(values) for key, values in sorted(user.extra.items())}
    info = {"username": user.name, "uid": user.uid, "groups": list(user.groups), "extra": extra}
    return {name: value for name, value in info.items() if value}


def _review_token(call: Call, review: Obj) -> Obj:
    spec = review["spec"]
    if "token" not in spec:
        raise errors.bad_request("token is required for TokenReview in authentication")
    try:
        found = call.registry.authenticator.authenticate(Credentials(spec["token"], spec.get("audiences", [ISSUER])))
        if found is None:
            raise InvalidToken
    except InvalidToken as why:
        error = f"[invalid bearer token, {why}]" if why.args else "invalid bearer token"
        return review | {"status": {"user": {}, "error": error}}
    return review | {
        "status": {"authenticated": True, "user": user_info(found.user), "audiences": list(found.audiences)}
    }


def _review_self(call: Call, review: Obj) -> Obj:
    meta = {"creationTimestamp": call.registry.clock.stamp()}
    return review | {"metadata": meta, "status": {"userInfo": user_info(call.user)}}


TOKEN_REVIEWS = review_resource("authentication.k8s.io/v1", "TokenReview", _review_token)
SELF_SUBJECT_REVIEWS = review_resource("authentication.k8s.io/v1", "SelfSubjectReview", _review_self)
