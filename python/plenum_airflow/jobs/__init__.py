"""What the operator runs as Kubernetes Jobs: the migration, version check, admin account and history cleanup."""
