"""How a DAG tells the suite what happened, wherever its code runs: by mail, so that nothing depends on Airflow."""

import ctypes
import resource
import smtplib
import socket
import time
from email.message import EmailMessage


def note(to, text):
    mail = EmailMessage()
    mail["from"], mail["to"], mail["subject"] = "witness@example.com", f"{to}@example.com", text
    with smtplib.SMTP("mail", 2525, local_hostname="witness") as server:
        server.send_message(mail)


def callbacks(*kinds):
    """The arguments that make a task note each of those callbacks."""

    def callback(kind):
        return lambda context: note(context["dag"].dag_id, f"{context['task'].task_id} {kind}")

    return {f"on_{kind}_callback": callback(kind) for kind in kinds}


def started(dag_id):
    note(f"{dag_id}+pod", socket.gethostname())


def wait_at_gate(dag_id):
    """Tells the suite that the task runs, and returns once the suite opens the gate."""
    from airflow.sdk import Variable

    print("MARK waiting", flush=True)
    started(dag_id)
    while not Variable.get(f"open-{dag_id}", None):
        time.sleep(3)


def segfault():
    """Stock Airflow spins on one for ever, so the process also gets a limit of CPU time."""
    resource.setrlimit(resource.RLIMIT_CPU, [int(time.process_time()) + 3] * 2)
    ctypes.string_at(0)
