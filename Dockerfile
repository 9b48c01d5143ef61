# Any image with Python 3.11 or later, its venv module, and useradd.
ARG BASE_IMAGE=python:3.13-slim

FROM ${BASE_IMAGE} AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
COPY . .
RUN python3 -m venv /opt/roomcast
ENV PATH=/opt/roomcast/bin:$PATH
RUN pip install --quiet --no-compile --constraint constraints.txt '.[postgres,bacnet,mqtt]' \
 && pip uninstall --quiet --yes pip setuptools
# The libraries' own tests and C sources are never run.
RUN find /opt/roomcast -type d -name tests -prune -exec rm -r {} + \
 && find /opt/roomcast -type f \( -name '*.[ach]' -o -name '*.cpp' -o -name '*.pyx' \
    -o -name '*.pxd' -o -name '*.pyi' \) -delete
# To use the product once compiles the modules that it needs, and none of the others.
WORKDIR /trial
RUN roomcast sample . \
 && roomcast fit sections.csv --rooms rooms.csv --campus campus.toml --counts counts.csv \
 && python -c 'import psycopg, uvloop, service.server, service.app' \
 && python -c 'import aiomqtt, training.inputs.collectors.bacnet, training.inputs.collectors.collect'

FROM ${BASE_IMAGE}
RUN useradd --uid 10001 --no-create-home roomcast && install -d -o roomcast /store
COPY --from=build /opt/roomcast /opt/roomcast
COPY deploy/from-exports /usr/local/bin/
ENV PATH=/opt/roomcast/bin:$PATH ROOMCAST_STORE=/store ROOMCAST_HOST=0.0.0.0 MPLCONFIGDIR=/tmp/matplotlib
USER 10001
VOLUME /store
EXPOSE 8000
HEALTHCHECK --start-period=20s CMD ["python", "-m", "service.probe"]
CMD ["roomcast", "serve"]
