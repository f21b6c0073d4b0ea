"""
What Airflow needs in order to run under Plenum. It reaches pods as a ConfigMap.

A package's `__init__.py` is imported with each of its modules, so it holds only a docstring. The exceptions are
`executor` and `bundle`, whose class paths must never change, like those in `operators` and `triggers`.
"""
