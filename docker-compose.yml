# A shared Glitchscope. Put the four required values in .env: see docs/deployment.md.
name: glitchscope

x-environment: &environment
  GLITCHSCOPE_HOME: /var/lib/glitchscope
  GLITCHSCOPE_DATA_FOLDERS: /data
  GLITCHSCOPE_DATABASE_URL: postgresql://glitchscope@postgres:5432/glitchscope
  GLITCHSCOPE_BROKER_URL: redis://:${REDIS_PASSWORD:?Set REDIS_PASSWORD in .env}@redis:6379/0
  PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}

x-glitchscope: &glitchscope
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment: *environment
  volumes:
    - home:/var/lib/glitchscope
    - ${DATA_FOLDER:?Set DATA_FOLDER in .env to the folder of your strain}:/data:ro
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

x-worker: &worker
  <<: *glitchscope
  command: [glitchscope, worker]
  healthcheck:
    test: [CMD, glitchscope, health, --worker]
    interval: 60s
    timeout: 30s
    start_period: 60s

services:
  api:
    <<: *glitchscope
    command: [glitchscope, serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *environment
      GLITCHSCOPE_SIGN_IN: "true"
      GLITCHSCOPE_ADMIN_PASSWORD: ${ADMIN_PASSWORD:?Set ADMIN_PASSWORD in .env}
      GLITCHSCOPE_PROXY_SECRET: ${PROXY_SECRET:-}
      GLITCHSCOPE_WATCH: ${WATCH:-}
    # For a proxy on this host, which adds TLS.
    ports: ["${LISTEN:-127.0.0.1:8000}:8000"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as u; u.build_opener(u.ProxyHandler({})).open("http://127.0.0.1:8000/api/v1/health")
      interval: 15s
      timeout: 10s
      start_period: 30s

  worker: *worker

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    build:
      context: .
      args: {TORCH_INDEX: "https://pypi.org/simple"}
    environment:
      <<: *environment
      GLITCHSCOPE_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  postgres:
    image: postgres:15
    user: postgres
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: glitchscope
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, glitchscope]
      interval: 5s
      start_period: 30s

  # It holds only the ids of queued tasks, which workers announce again, so it saves nothing.
  redis:
    image: redis:7
    user: redis
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?Set REDIS_PASSWORD in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?Set REDIS_PASSWORD in .env}
    healthcheck:
      test: [CMD, redis-cli, -e, -p, "6379", ping]
      interval: 5s

volumes:
  home:
  postgres:
