"""Log files for the shipper's sidecar, and the removal of old local logs."""
