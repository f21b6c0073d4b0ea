import socket

from plenum_airflow.workarounds import statsd_client
from plenum_airflow.workarounds.statsd_client import RetryingStatsClient


def test_metrics_flow_once_the_host_resolves(monkeypatch):
    clock, hosts, lookups = [100.0], {}, []
    resolve = socket.getaddrinfo

    def lookup(host, *rest):
        lookups.append(host)
        if host not in hosts:
            raise socket.gaierror("Name or service not known")
        return resolve(hosts[host], *rest)

    monkeypatch.setattr(socket, "getaddrinfo", lookup)
    monkeypatch.setattr(statsd_client.time, "monotonic", lambda: clock[0])
    with socket.socket(type=socket.SOCK_DGRAM) as collector:
        collector.bind(("127.0.0.1", 0))
        collector.settimeout(10)
        client = RetryingStatsClient(host="collector", port=collector.getsockname()[1], prefix="airflow")
        client.incr("early")
        hosts["collector"] = "127.0.0.1"
        client.incr("before_the_retry")
        clock[0] += statsd_client.RETRY_SECONDS
        client.incr("late")
        client.gauge("later", 2)

        assert [collector.recv(100), collector.recv(100)] == [b"airflow.late:1|c", b"airflow.later:2|g"]
        assert len(lookups) == 2
