# The Airflow image with pandas, which the public one has and the stand-in lacks. Like the rest, it has no bytecode.
ARG BASE
FROM ${BASE}
RUN umask 002 && SSL_CERT_FILE=/run/host/ca.crt UV_NO_CACHE=1 \
    uv pip install --quiet --python /home/airflow/.local pandas==3.1.2 numpy==2.4.6
