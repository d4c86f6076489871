# Build from the repository's root.

FROM python:3.11.13-slim-bookworm
COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt "/src[postgres]" \
    && useradd --uid 10001 --create-home wilkins \
    && install -d -o wilkins /data
USER wilkins
ENV NUMBA_CACHE_DIR=/data/numba WILKINS_DATA_DIR=/data WILKINS_HOST=0.0.0.0
EXPOSE 8001
CMD ["wilkins", "solver", "serve"]
