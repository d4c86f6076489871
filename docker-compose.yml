# On a host with an NVIDIA GPU and driver 580 or later:  docker compose up
# With your own pools:                                   WILKINS_POOLS=./pools docker compose up
name: wilkins

services:
  oracle:
    build:
      context: .
      dockerfile: oracle_service/Dockerfile
      target: gpu
    command: [wilkins, oracle, serve]
    environment:
      WILKINS_ENGINE: ${WILKINS_ENGINE:-vllm}
      WILKINS_MODEL: ${WILKINS_MODEL:-Qwen/Qwen2.5-3B-Instruct}
      WILKINS_POOLS: ${WILKINS_POOLS:+/pools}
      no_proxy: 127.0.0.1
      WILKINS_TOKEN: ${WILKINS_TOKEN:-}
    ports: ["127.0.0.1:8000:8000"]
    volumes:
      - weights:/weights
      - oracle-data:/data
      - {type: bind, source: "${WILKINS_POOLS:-./wilkins/data}", target: /pools, read_only: true}
    healthcheck:
      test: [CMD, python3, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      start_period: 1h  # a first start downloads the model
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
    ipc: host  # vLLM's processes share memory
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}

  solver:
    build:
      context: .
      dockerfile: solver_service/Dockerfile
    command: [wilkins, solver, serve]
    environment:
      WILKINS_ORACLE: http://oracle:8000
      no_proxy: oracle,127.0.0.1  # in case Docker passes a proxy in
      WILKINS_CELLS_PER_ITEM: ${WILKINS_CELLS_PER_ITEM:-}
      WILKINS_TIME_LIMIT: ${WILKINS_TIME_LIMIT:-}
      WILKINS_TOKEN: ${WILKINS_TOKEN:-}
    ports: ["127.0.0.1:8001:8001"]
    volumes: ["solver-data:/data"]
    depends_on: [oracle]  # it starts at once, and shows its progress on /readyz
    healthcheck:
      test: [CMD, python3, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8001/readyz')"]
      interval: 10s
      start_period: 6h  # the oracle's start, then the table
    init: true
    restart: unless-stopped
    stop_grace_period: 30s

volumes:
  weights:
  oracle-data:
  solver-data:
