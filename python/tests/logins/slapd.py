"""Debian's slapd on loopback, with the entries of test/images/directory."""

import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import ldap
from paths import PYTHON_ROOT

SERVE = PYTHON_ROOT.parent / "test/images/directory/serve"
BASE = "dc=example,dc=com"
BIND_DN = f"cn=airflow,{BASE}"
BIND_PASSWORD = "\"'$(HOME) \\%s {0}"
ENGINEERS = f"cn=engineers,ou=groups,{BASE}"
ANALYSTS = f"cn=analysts,ou=groups,{BASE}"

SPEC = {
    "searchBase": f"ou=people,{BASE}",
    "uidAttribute": "uid",
    "groupAttribute": "memberOf",
    "roleMapping": {ENGINEERS: ["Op"], ANALYSTS: ["Viewer"]},
}


def self_signed_certificate(folder, name):
    """A certificate for 127.0.0.1 that is its own CA."""
    command = "openssl req -x509 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256 -addext subjectAltName=IP:127.0.0.1"
    files = ["-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.crt"]
    subprocess.run([*command.split(), *files], cwd=folder, check=True, capture_output=True)
    return str(folder / f"{name}.crt")


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(folder):
    program = shutil.which("slapd")
    assert program, "Run pytest with PATH=$(npx tsx scripts/tool-path.ts), or through `npm test -- pytest`."
    schema = Path(program).parents[1] / "files/etc/ldap/schema"
    with ExitStack() as stack:
        ports = [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(2)]
    plain, secure = f"ldap://127.0.0.1:{ports[0]}", f"ldaps://127.0.0.1:{ports[1]}"
    ca, other_ca = self_signed_certificate(folder, "tls"), self_signed_certificate(folder, "other")

    command = [SERVE, f"{plain} {secure}", schema, folder]
    with subprocess.Popen(command, cwd=folder) as process:
        try:
            while not all(map(listening, ports)):
                assert process.poll() is None
                time.sleep(0.01)
            root = ldap.initialize(plain)
            root.simple_bind_s(f"cn=root,{BASE}", "root-password")
            yield SimpleNamespace(ldap=plain, ldaps=secure, ca=ca, other_ca=other_ca, root=root)
        finally:
            process.kill()
