"""Reports in a policy's status what is wrong with its expressions' types.

Upstream: pkg/controller/validatingadmissionpolicystatus.
"""

from fakeapi.meta.objects import Key, dig
from fakeapi.resources.admissionregistration.policies import VALIDATING_ADMISSION_POLICIES
from fakeapi.runtime.controller import Controller


class PolicyStatusController(Controller):
    name = manager = "validatingadmissionpolicy-status"
    resource = VALIDATING_ADMISSION_POLICIES

    async def reconcile(self, key: Key) -> None:
        if (policy := self.api.find(self.resource, key)) is None:
            return
        if (generation := policy["metadata"]["generation"]) <= dig(policy, "status", "observedGeneration", default=0):
            return
        from .typechecking import expression_warnings

        warnings = expression_warnings(policy["spec"], self.api.resources)
        status = {
            "observedGeneration": generation,
            "typeChecking": {"expressionWarnings": warnings} if warnings else {},
        }
        header = {"apiVersion": policy["apiVersion"], "kind": policy["kind"], "metadata": {"name": key[1]}}
        await self.api.apply(self.resource, header | {"status": status}, "status")
