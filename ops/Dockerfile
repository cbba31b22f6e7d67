# Any image with Python 3.11 or newer and its venv module.
ARG BASE=python:3.13-slim

FROM ${BASE} AS build
# Packages with more services, as pip takes them.
ARG PLUGINS=
COPY . /source
# If `make wheels` ran on the same Python version and platform, nothing is downloaded.
RUN wheels=/source/dist/wheels/$(python3 -c 'import sysconfig; print(sysconfig.get_config_var("SOABI"))') \
    && if [ -d "$wheels" ]; then export PIP_NO_INDEX=1 PIP_FIND_LINKS="$wheels"; fi \
    && python3 -m venv /opt/soundstage \
    && /opt/soundstage/bin/pip install --quiet --no-cache-dir /source $PLUGINS \
    && /opt/soundstage/bin/pip uninstall --quiet --yes pip setuptools

FROM ${BASE}
COPY --from=build /opt/soundstage /opt/soundstage
# A new volume takes its owner from the folder that it covers.
RUN install -d -o 10001 -g 10001 -m 700 /data && install -d -o 10001 -g 10001 /public
ENV PATH=/opt/soundstage/bin:$PATH HOME=/tmp SOUNDSTAGE_HOME=/data
USER 10001:10001
EXPOSE 443 8000 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["python3", "-c", \
    "import urllib.request as web; web.build_opener(web.ProxyHandler({})).open('http://127.0.0.1:8000/api/platform/health')"]
ENTRYPOINT ["soundstage"]
CMD ["serve", "--host", "0.0.0.0", "--gateway-port", "443"]
