"""
A bytecode cache, shared through the DAG server.

The public image has no .pyc files, so each new container would compile all of Airflow. The migration does that
once and publishes the result. Python checks each file against its source, so a stale cache costs only time.

Anything imported before the cache arrives has to be compiled, so this module imports only Python's built-in ones.
"""

import _socket
import marshal
import os
import sys
import zlib
from importlib.machinery import SourceFileLoader


def _route() -> str:
    return f"/bytecode/{os.environ['PLENUM_BYTECODE_KEY']}"


def restore() -> None:
    """Makes imports read .pyc files from memory: unpacking thousands of them to disk would take seconds."""
    try:
        cache: dict[str, bytes] = dict(marshal.loads(_download()))
    except Exception as error:
        print(f"Starting without cached bytecode: {error}", file=sys.stderr)
        return
    read_file = SourceFileLoader.get_data

    def get_data(self: SourceFileLoader, path: str) -> bytes:
        # Files on disk win: an image with extra packages has its own .pyc files, also for libraries they upgraded.
        try:
            return read_file(self, path)
        except OSError:
            if packed := cache.get(path.removeprefix(sys.pycache_prefix or "")):
                return zlib.decompress(packed)
            raise

    SourceFileLoader.get_data = get_data  # type: ignore[assignment, method-assign]


def _download() -> memoryview:
    """Speaks HTTP on a raw socket, because compiling urllib takes longer than the download."""
    authority = os.environ["PLENUM_DAG_SERVER_URL"].removeprefix("http://")
    host, port = authority.split(":")
    # The host is passed as bytes, because a str would import the IDNA codec.
    family, kind, _, _, address = _socket.getaddrinfo(host.encode(), int(port), type=_socket.SOCK_STREAM)[0]
    headers = f"Host: {authority}\r\nAuthorization: Bearer {os.environ['PLENUM_DAG_SERVER_TOKEN']}\r\n"
    response = bytearray()
    connection = _socket.socket(family, kind)
    try:
        connection.settimeout(10)
        connection.connect(address)
        connection.sendall(f"GET {_route()} HTTP/1.0\r\n{headers}\r\n".encode())
        while chunk := connection.recv(1 << 20):
            response += chunk
    finally:
        connection.close()
    status = response[: response.find(b"\r\n")].decode()
    if status.split()[1:2] != ["200"]:
        raise OSError(f"The DAG server answered: {status}")
    return memoryview(response)[response.index(b"\r\n\r\n") + 4 :]


def publish() -> None:
    from pathlib import Path

    from plenum_airflow import dag_server

    if not sys.pycache_prefix:
        return
    cache = {
        str(file).removeprefix(sys.pycache_prefix): zlib.compress(file.read_bytes(), level=1)
        for file in Path(sys.pycache_prefix).rglob("*.pyc")
    }
    packed = marshal.dumps(cache)
    try:
        dag_server.with_retries(lambda: dag_server.request(_route(), timeout=60, upload=packed).close(), seconds=30)
    except OSError as error:
        print(f"Bytecode was not cached, so pods will start slowly: {error}", file=sys.stderr)
