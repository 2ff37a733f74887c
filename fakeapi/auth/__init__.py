"""Authentication, tokens, certificates and RBAC."""
