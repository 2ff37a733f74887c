"""authorization.k8s.io: asking what someone may do."""
