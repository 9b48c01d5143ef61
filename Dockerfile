# Any image with Python 3.11 or later, its venv module, and useradd.
ARG BASE_IMAGE=python:3.13-slim

FROM ${BASE_IMAGE} AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
COPY . .
RUN python3 -m venv /opt/roomcast \
 && /opt/roomcast/bin/pip install --quiet --constraint constraints.txt '.[postgres,bacnet,mqtt]' \
 && /opt/roomcast/bin/pip uninstall --quiet --yes pip \
 && find /opt/roomcast -type d -name tests -prune -exec rm -r {} +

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
