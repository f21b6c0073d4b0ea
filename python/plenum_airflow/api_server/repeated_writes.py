"""
Has a task send a write again if it collided with another, instead of failing.

A task repeats a request whose answer is late, while the first may still be at work. Airflow overwrites a row by
looking for it and then inserting it, so both insert. It refuses the second with 409, which fails the task.
"""

from http import HTTPStatus
from typing import Any

from fastapi import FastAPI
from sqlalchemy.exc import IntegrityError
from starlette.requests import Request
from starlette.responses import JSONResponse

UNIQUE_VIOLATION = "23505"
# In any other table, such as that of DAG runs, a duplicate is the caller's to know about.
OVERWRITTEN_TABLES = {"rendered_task_instance_fields", "xcom", "task_map"}


def retry_collisions(execution_api: FastAPI) -> None:
    """The task's client retries a 503, and then finds the row and overwrites it."""
    refuse: Any = execution_api.exception_handlers.get(IntegrityError)
    if refuse is None:
        # Airflow then answers 500, which is retried too.
        return

    def retry_or_refuse(request: Request, error: Any) -> Any:
        cause = error.orig.diag
        if cause.sqlstate == UNIQUE_VIOLATION and cause.table_name in OVERWRITTEN_TABLES:
            detail = f"Another request wrote the same row of {cause.table_name} meanwhile. Send this one again."
            return JSONResponse({"detail": detail}, HTTPStatus.SERVICE_UNAVAILABLE)
        return refuse(request, error)

    execution_api.add_exception_handler(IntegrityError, retry_or_refuse)
