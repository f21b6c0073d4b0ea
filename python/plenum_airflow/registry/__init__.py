"""
All that Plenum patches, subclasses or tunes in Airflow, with a file for each part of Airflow.

Entries are plain data, so that they can be listed where Airflow is not installed. `patches.apply` checks and
installs a role's patches as it starts.
"""
