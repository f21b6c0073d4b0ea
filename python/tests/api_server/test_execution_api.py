from airflow.api_fastapi.execution_api.app import create_task_execution_api_app
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.testclient import TestClient

from plenum_airflow.api_server.execution_api import prepare


def test_the_routes_are_built_before_any_request():
    execution = create_task_execution_api_app()
    app = Starlette(routes=[Mount("/execution", execution)])
    build_on_first_request = execution._cadwyn_initialize
    prepare(app)
    assert execution._cadwyn_initialize != build_on_first_request
    execution._cadwyn_initialize()
    assert execution._cadwyn_initialized
    assert TestClient(app).get("/execution/health").json() == {"status": "healthy"}
