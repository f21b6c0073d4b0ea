from pathlib import Path

# The folder that holds plenum_airflow. A subprocess that starts there can import it.
PYTHON_ROOT = Path(__file__).parents[1]
