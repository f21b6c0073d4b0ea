import socket
import threading
from contextlib import closing
from http.client import HTTPConnection

import pytest
import uvicorn
from fastapi import FastAPI
from starlette.responses import PlainTextResponse

from plenum_airflow.api_server import server

SPELLINGS = ["/execution/connections/db", "/%65xecution/connections/db", "/execution%2Fconnections/db", "/execution/?a"]
NEAR_MISSES = ["/execution", "//execution/x", "/./execution/x", "/ui/../execution/x", "/Execution/x", "/execution;a/x"]


@pytest.fixture(scope="module", params=["", "/team/airflow"], ids=["at the root", "under a root path"])
def root_path(request):
    return request.param


@pytest.fixture(scope="module")
def get(root_path):
    """Requests to a real uvicorn on two ports, whose app is mounted as Airflow's is."""
    app = FastAPI(root_path=root_path)
    app.mount("/execution", PlainTextResponse("secret"))
    app.mount("/api", PlainTextResponse("public"))
    sockets = {name: socket.create_server(("127.0.0.1", 0)) for name in ("internal", "public")}
    ports = {name: listener.getsockname()[1] for name, listener in sockets.items()}
    app.add_route("/scheme", lambda request: PlainTextResponse(request.url.scheme))
    guarded = server.with_public_https(server.without_public_execution(app, app.root_path))
    listening = uvicorn.Server(uvicorn.Config(guarded, lifespan="on", log_config=None))

    def request(port, path, headers=None):
        with closing(HTTPConnection("127.0.0.1", ports[port], timeout=30)) as connection:
            connection.request("GET", path, headers=headers or {})
            response = connection.getresponse()
            return response.status, response.read().decode()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(server, "INTERNAL_PORT", ports["internal"])
        patch.setattr(server, "PUBLIC_PORT", ports["public"])
        thread = threading.Thread(target=listening.run, args=[list(sockets.values())])
        thread.start()
        yield request
        listening.should_exit = True
        thread.join()


@pytest.mark.parametrize("path", SPELLINGS)
def test_only_the_internal_port_serves_tasks(get, root_path, path):
    for spelling in {path, root_path + path}:
        assert get("public", spelling) == (404, "Not Found")
    assert get("internal", root_path + path) == (200, "secret")


@pytest.mark.parametrize("path", NEAR_MISSES)
def test_no_other_spelling_gets_through(get, root_path, path):
    for spelling in {path, root_path + path}:
        assert get("public", spelling)[0] == 404


def test_headers_cannot_claim_the_internal_port(get, root_path):
    port = str(server.INTERNAL_PORT)
    headers = {"Host": f"127.0.0.1:{port}", "X-Forwarded-Port": port, "X-Forwarded-For": "127.0.0.1"}
    assert get("public", f"{root_path}/execution/x", headers) == (404, "Not Found")


@pytest.mark.parametrize("port", ["public", "internal"])
def test_both_ports_serve_the_rest(get, root_path, port):
    assert get(port, f"{root_path}/api/v2/dags/execution") == (200, "public")


@pytest.mark.parametrize(("port", "scheme"), [("public", "https"), ("internal", "http")])
def test_the_public_port_is_https_whatever_the_ingress_reports(get, root_path, port, scheme):
    assert get(port, f"{root_path}/scheme", {"X-Forwarded-Proto": "http"}) == (200, scheme)
