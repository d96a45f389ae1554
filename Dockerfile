FROM python:3.12-slim

COPY . /src
RUN pip install --no-cache-dir -c /src/constraints.txt /src \
    && rm -rf /src \
    && useradd --create-home mindbus \
    && install -d -o mindbus -m 0700 /data /cache

USER mindbus
ENV MINDBUS_HOME=/data MINDBUS_CACHE_DIR=/cache
ENTRYPOINT ["mindbus"]
CMD ["serve"]
