# The API behind TLS, PostgreSQL, Redis and workers. docs/operators.md has the steps.
name: bellmark

x-service: &service
  restart: unless-stopped
  logging:
    driver: json-file
    options: {max-size: 20m, max-file: "5"}

x-bellmark: &bellmark
  <<: *service
  image: ${BELLMARK_IMAGE:-localhost/bellmark}
  pull_policy: never
  init: true
  cap_drop: [ALL]
  stop_grace_period: 15s

x-settings: &settings
  BELLMARK_DATABASE_URL: postgresql://bellmark@postgres/bellmark
  PGPASSWORD: ${POSTGRES_PASSWORD:?Run deploy/write-env first.}
  BELLMARK_BROKER_URL: redis://:${REDIS_PASSWORD:?Run deploy/write-env first.}@redis

x-often: &often
  interval: 5s
  timeout: 10s
  retries: 12

services:
  api:
    <<: *bellmark
    build:
      context: .
      args:
        BASE_IMAGE: ${BASE_IMAGE:-debian:bookworm-slim}
        EXTRA_PACKAGES: ${EXTRA_PACKAGES-torch}
    # It migrates the database before it listens, and workers wait for that.
    command: [bellmark, serve, --host, 0.0.0.0, --workers, "0"]
    environment:
      <<: *settings
      BELLMARK_METRICS_TOKEN: ${BELLMARK_METRICS_TOKEN:-}
      FORWARDED_ALLOW_IPS: "*" # no port of its own is published, so only the proxy forwards to it
    security_opt: [no-new-privileges]
    volumes: [api:/data]
    healthcheck:
      <<: *often
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8000/healthz"]
    depends_on:
      postgres: {condition: service_healthy}

  worker:
    <<: *bellmark
    command: [bellmark, worker]
    environment:
      <<: *settings
      BELLMARK_WORKERS: ${BELLMARK_WORKERS:-}
    # bubblewrap needs a user namespace and a /proc of its own, which the engine's defaults forbid.
    # Students' programs get Bellmark's own, stricter, system-call filter.
    security_opt:
      - no-new-privileges
      - seccomp=unconfined
      - apparmor=unconfined
      - ${UNMASK_OPTION:-systempaths=unconfined}
    healthcheck:
      <<: *often
      interval: 30s
      retries: 3
      test: [CMD, bellmark, worker, --check]
    depends_on:
      api: {condition: service_healthy}

  postgres:
    <<: *service
    image: ${POSTGRES_IMAGE:-postgres:17}
    environment:
      POSTGRES_USER: bellmark
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Run deploy/write-env first.}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      <<: *often
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, bellmark]

  redis:
    <<: *service
    image: ${REDIS_IMAGE:-redis:7}
    # It carries only hints, so it keeps nothing.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?Run deploy/write-env first.}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?Run deploy/write-env first.}
    healthcheck:
      <<: *often
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]

  proxy:
    <<: *service
    image: ${CADDY_IMAGE:-caddy:2}
    environment:
      BELLMARK_DOMAIN: ${BELLMARK_DOMAIN:-localhost}
    ports:
      - ${LISTEN_ADDRESS:-127.0.0.1}:${HTTP_PORT:-80}:80
      - ${LISTEN_ADDRESS:-127.0.0.1}:${HTTPS_PORT:-443}:443
    volumes:
      - ./deploy/Caddyfile:/etc/caddy/Caddyfile:ro
      - proxy:/data
    healthcheck:
      <<: *often
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/healthz"]
    depends_on:
      api: {condition: service_healthy}

volumes:
  api: {}
  postgres: {}
  proxy: {}
