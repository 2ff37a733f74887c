"""ValidatingAdmissionPolicy. Upstream: k8s.io/apiserver/pkg/admission/plugin/policy/validating."""
