"""ValidatingAdmissionPolicies, and CEL as they see it."""
