"""How a constraint fills in and judges a pod. No kind is declared here, so a cluster imports it only on first use."""
