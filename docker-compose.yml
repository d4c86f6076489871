# On a host with an NVIDIA GPU and driver 580 or later:  docker compose up
# To fetch the contest's pools:                          docker compose run --rm --user "$(id -u)" pools
# With those, or your own:                               WILKINS_POOLS=./pools docker compose up
# Settings go in .env: see .env.example. This file adds a GPU to the services of compose.cpu.yml.
name: wilkins

services:
  oracle:
    extends: {file: compose.cpu.yml, service: oracle}
    build:
      target: gpu
    environment:
      WILKINS_ENGINE: ${WILKINS_ENGINE:-vllm}
      WILKINS_MODEL: ${WILKINS_MODEL:-Qwen/Qwen2.5-3B-Instruct}
      CUDA_VISIBLE_DEVICES: "0"  # the container has only the GPU chosen below
      VLLM_CACHE_ROOT: /weights/vllm
      VLLM_CONFIG_ROOT: /weights/vllm-config
    ipc: host  # vLLM's processes share memory
    depends_on:  # the oracle takes most of the GPU's free memory, so the class must load its model first
      interactor: {condition: service_healthy, required: false}
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, device_ids: ["${WILKINS_GPU:-0}"], capabilities: [gpu]}

  solver:
    extends: {file: compose.cpu.yml, service: solver}

  interactor:
    extends: {file: compose.cpu.yml, service: interactor}
    build:
      target: gpu
    environment:
      CUDA_VISIBLE_DEVICES: "0"
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, device_ids: ["${WILKINS_INTERACTOR_GPU:-${WILKINS_GPU:-0}}"], capabilities: [gpu]}

  pools:
    extends: {file: compose.cpu.yml, service: pools}

volumes:
  weights:
  oracle-data:
  solver-data:
  interactor-data:
