"""Tries an image before anything depends on it: its version, the patches, and in an upgrade the DAGs."""
