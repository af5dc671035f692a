FROM python:3.11 AS build
# `--build-arg EXTRAS=[vision]` adds images.
ARG EXTRAS=""
COPY . /source
RUN python -m venv /opt/photolore && /opt/photolore/bin/pip install --no-cache-dir "/source${EXTRAS}"

FROM python:3.11-slim
COPY --from=build /opt/photolore /opt/photolore
RUN useradd --uid 10001 --home-dir /data --create-home photolore
USER photolore
WORKDIR /data
VOLUME /data
ENV PATH=/opt/photolore/bin:$PATH \
    PHOTOLORE_STATE=/data/state \
    PHOTOLORE_WEB_HOST=0.0.0.0
EXPOSE 6066
HEALTHCHECK --interval=10s --timeout=5s --start-period=5m \
    CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:6066/ready')"]
# Off loopback the web needs a token. Given none, it gets one that nobody knows.
CMD ["sh", "-c", "export PHOTOLORE_TOKEN=\"${PHOTOLORE_TOKEN:-$(python -c 'import secrets; print(secrets.token_hex())')}\"; exec photolore serve"]
