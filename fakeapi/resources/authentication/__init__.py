"""authentication.k8s.io: tokens, and who they stand for."""
