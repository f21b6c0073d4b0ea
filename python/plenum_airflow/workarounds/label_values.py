"""An id with no ASCII letter or digit becomes a label that begins with a dash, which Kubernetes refuses."""

from functools import cache

from airflow.providers.cncf.kubernetes import pod_generator


@cache
def install() -> None:
    make_safe = pod_generator.make_safe_label_value
    pod_generator.make_safe_label_value = lambda string: make_safe(string).lstrip("-")
