# With no GPU, serving the bundled table:  docker compose -f compose.cpu.yml up
# On the stub, for tests:                  WILKINS_ENGINE=stub docker compose -f compose.cpu.yml up
# Settings go in .env: see .env.example. docker-compose.yml extends these services with a GPU.
name: wilkins-cpu

x-service: &service
  env_file: [{path: .env, required: false}]
  init: true
  restart: on-failure
  stop_grace_period: 30s
  logging:
    driver: json-file
    options: {max-size: 10m, max-file: "5"}

# What is under `environment` wins over .env. So it holds the container's own paths and addresses, where a
# value meant for the host would do harm, and the few settings that may also come from the shell.
x-environment: &environment
  WILKINS_HOST: 0.0.0.0
  WILKINS_DATA_DIR: /data
  WILKINS_POOLS: ${WILKINS_POOLS:+/pools}
  WILKINS_TABLE: ${WILKINS_TABLE:+/mnt/6/5/4/3/2/1/${WILKINS_TABLE}}
  WILKINS_MISTAKE_STATUS: "0"  # no restart mends a setting
  WILKINS_TOKEN: ${WILKINS_TOKEN:-}
  no_proxy: oracle,interactor,127.0.0.1  # in case Docker passes a proxy in

x-model-environment: &model-environment
  HF_HOME: /weights
  HF_HUB_CACHE: ${WILKINS_MODEL_CACHE:+/host}/weights/hub
  HF_HUB_OFFLINE: ${HF_HUB_OFFLINE:-${WILKINS_MODEL_CACHE:+1}}
  HF_ASSETS_CACHE: /weights/assets
  HF_MODULES_CACHE: /weights/modules
  HF_TOKEN_PATH: /weights/token
  HF_XET_CACHE: /weights/xet

# Compose has no optional mounts, so one that is not asked for gets bundled data, which nothing reads there.
x-mounts:
  - &pools
    type: bind
    source: ${WILKINS_POOLS:-./wilkins/data}
    target: /pools
    read_only: true
  # The table's whole folder, for its pictures. The numbered folders leave room for a path that starts with ../
  - &table
    type: bind
    source: ${WILKINS_TABLE:-./wilkins/data/animals.csv}/..
    target: /mnt/6/5/4/3/2/1/${WILKINS_TABLE:-unused}/..
    bind: {create_host_path: true}  # or Docker looks for the source before it has taken the .. out
    read_only: true
  - &model-cache
    type: bind
    source: ${WILKINS_MODEL_CACHE:-./wilkins/data}
    target: /host/weights/hub
    read_only: true  # user 10001 could not write to it, and should leave no files there

x-healthcheck: &healthcheck
  test:
    - CMD
    - python3
    - -c
    - import os, urllib.request as r; r.urlopen('http://127.0.0.1:%s/readyz' % os.environ['WILKINS_PORT'])
  interval: 10s
  start_period: 1h  # a first start downloads the model

services:
  oracle:
    <<: *service
    build:
      context: .
      dockerfile: oracle_service/Dockerfile
      target: cpu
      args:
        ENGINE: ${WILKINS_ENGINE:-recorded}
    command: [wilkins, oracle, serve]
    environment:
      <<: [*environment, *model-environment]
      WILKINS_PORT: "8000"
      WILKINS_ENGINE: ${WILKINS_ENGINE:-recorded}
      WILKINS_MODEL: ${WILKINS_MODEL:-HuggingFaceTB/SmolLM2-1.7B-Instruct}
    ports: ["127.0.0.1:${WILKINS_ORACLE_PORT:-8000}:8000"]
    volumes: ["oracle-data:/data", "weights:/weights", *pools, *table, *model-cache]
    healthcheck: *healthcheck

  solver:
    <<: *service
    build:
      context: .
      dockerfile: solver_service/Dockerfile
    command: [wilkins, solver, serve]
    environment:
      <<: *environment
      WILKINS_PORT: "8001"
      WILKINS_ORACLE: http://oracle:8000
      WILKINS_INTERACTOR: ${COMPOSE_PROFILES:+interactor=http://interactor:8002} ${WILKINS_INTERACTOR:-}
      WILKINS_POOLS: ${WILKINS_TABLE:+${WILKINS_POOLS:+/pools}}  # a build follows the oracle's
      WILKINS_CELLS_PER_ITEM: ${WILKINS_CELLS_PER_ITEM:-}
      WILKINS_TIME_LIMIT: ${WILKINS_TIME_LIMIT:-}
    ports: ["127.0.0.1:${WILKINS_SOLVER_PORT:-8001}:8001"]
    volumes: ["solver-data:/data", *pools, *table]
    depends_on: [oracle]  # it starts at once, and shows its progress on /readyz
    healthcheck:
      <<: *healthcheck
      start_period: 6h  # the oracle's start, then the table

  interactor:
    <<: *service
    profiles: [interactor]
    build:
      context: .
      dockerfile: oracle_service/Dockerfile
      target: cpu
      args:
        ENGINE: ${WILKINS_INTERACTOR_EXTRA:-recorded}
    command: [wilkins, interactor, serve, "/interactor/${WILKINS_INTERACTOR_CLASS:-interactor.py:Interactor}"]
    environment:
      <<: [*environment, *model-environment]
      WILKINS_PORT: "8002"
      WILKINS_POOLS: /pools
      WILKINS_DATABASE_URL: ${WILKINS_INTERACTOR_DATABASE_URL:-}  # its games must not mix with the oracle's
    ports: ["127.0.0.1:${WILKINS_INTERACTOR_PORT:-8002}:8002"]
    volumes:
      - interactor-data:/data
      - weights:/weights
      - {<<: *pools, source: "${WILKINS_POOLS:-./examples/spelling}"}
      - *model-cache
      - {type: bind, source: "${WILKINS_INTERACTOR_DIR:-./examples}", target: /interactor, read_only: true}
    healthcheck: *healthcheck

  # docker compose run --rm --user "$(id -u)" pools
  pools:
    profiles: [pools]
    build:
      context: .
      dockerfile: oracle_service/Dockerfile
      target: cpu
      args: {ENGINE: fetch}
    command: [wilkins, pools, fetch, ioai, --out, /checkout/pools]
    environment: {HOME: /tmp}
    volumes: [{type: bind, source: ., target: /checkout}]

volumes:
  weights:
  oracle-data:
  solver-data:
  interactor-data:
