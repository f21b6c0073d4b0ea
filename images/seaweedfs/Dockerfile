# Stands in for chrislusf/seaweedfs. docs/images.md states the contract.
ARG BASE
FROM ${BASE}
RUN /run/install/conda /opt/seaweedfs seaweedfs=4.18
COPY --chmod=755 weed /usr/bin/weed
WORKDIR /data
ENTRYPOINT ["/usr/bin/weed"]
