# Build from the repository's root. The last stage, "gpu", is the default.

FROM python:3.11.13-slim-bookworm AS cpu
ARG ENGINE=recorded
COPY . /src
# pip would take torch's CUDA build, which is several gigabytes.
RUN pip install --no-cache-dir uv==0.13.15 \
    && uv pip install --system --no-cache --compile-bytecode --torch-backend cpu \
        --constraint /src/constraints.txt "/src[postgres,${ENGINE}]" \
    && useradd --uid 10001 --create-home wilkins \
    && install -d -o wilkins /data /weights
USER wilkins
ENV HF_HOME=/weights WILKINS_DATA_DIR=/data WILKINS_HOST=0.0.0.0
EXPOSE 8000
CMD ["wilkins", "oracle", "serve"]

FROM vllm/vllm-openai:v0.32.0 AS gpu
COPY . /src
# The image's own versions are the constraints, so that installing Wilkins changes none of them.
RUN python3 -m pip list --format=freeze > /tmp/image.txt \
    && python3 -m pip install --no-cache-dir --constraint /tmp/image.txt "/src[postgres]" \
    && useradd --uid 10001 --create-home wilkins \
    && install -d -o wilkins /data /weights
USER wilkins
WORKDIR /home/wilkins
ENV HOME=/home/wilkins HF_HOME=/weights VLLM_CACHE_ROOT=/weights/vllm VLLM_NO_USAGE_STATS=1 DO_NOT_TRACK=1 \
    WILKINS_DATA_DIR=/data WILKINS_HOST=0.0.0.0
EXPOSE 8000
ENTRYPOINT []
CMD ["wilkins", "oracle", "serve"]
