# An Airflow image in which tasks may run as the user `analyst`, as docs/compatibility.md describes.
ARG BASE
FROM ${BASE}
USER 0
RUN /run/install/debian sudo \
 && useradd --uid 50001 --gid 0 --create-home analyst \
 && echo 'airflow ALL=(analyst) NOPASSWD:SETENV: ALL' >/etc/sudoers.d/airflow
USER 50000
