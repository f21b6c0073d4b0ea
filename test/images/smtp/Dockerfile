# An SMTP server that prints each mail's recipient and subject as a line of JSON.
# With pgrep, it also stands in for the image of stock Airflow's XCom sidecar.
ARG BASE
FROM ${BASE}
RUN /run/install/debian python3-aiosmtpd procps
COPY printer.py /srv/
WORKDIR /srv
USER 65532
CMD ["python3", "-m", "aiosmtpd", "--nosetuid", "--listen", "0.0.0.0:2525", "--class", "printer.Printer"]
