"""Strategic merge patches. Upstream: k8s.io/apimachinery/pkg/util/strategicpatch."""
