# A whole site on one machine. docs/hosting.md says what to put in .env.
name: scout

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: json-file
    options: { max-size: 20m, max-file: "5" }

x-scout: &scout
  <<: *service
  build: { context: .., dockerfile: docker/Dockerfile }
  init: true
  read_only: true
  cap_drop: [ALL]
  networks: [default, backend]
  # An upload passes through /tmp, and may be gigabytes, so that is a volume and not memory.
  volumes: ["data:/data", "cache:/cache", "/tmp"]
  env_file: .env
  environment:
    SCOUT_PUBLIC_URL: https://${SCOUT_DOMAIN:?set it in .env to the site's name, such as scout.example.org}
    SCOUT_SECRET_KEY: ${SCOUT_SECRET_KEY:?set it in .env to the output of openssl rand -hex 32}
    # Docker gives the proxy an address from these, and publishes no port of the site itself.
    SCOUT_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
    # As long as a request to a model may take. A worker stops as soon as its replies are in.
    SCOUT_STOP_GRACE_S: ${SCOUT_STOP_GRACE_S:-${SCOUT_REQUEST_DEADLINE_S:-1800}}
    DATABASE_URL: postgres://scout@postgres:5432/scout
    PGPASSWORD: &postgres-password ${POSTGRES_PASSWORD:?set it in .env to the output of openssl rand -hex 32}
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env to the output of openssl rand -hex 32}@redis:6379/0

x-probe: &probe
  interval: 15s
  timeout: 20s
  start_period: 3m

services:
  proxy:
    <<: *service
    image: caddy:2
    command: [caddy, run, --config, /etc/caddy/Caddyfile]
    # IPv4 alone: over IPv6, Docker would hide each visitor's address, and all would share one rate limit.
    ports: ["0.0.0.0:80:80", "0.0.0.0:443:443"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
    environment:
      SCOUT_DOMAIN: ${SCOUT_DOMAIN}
      SCOUT_UPSTREAM: web:8000
      CADDY_OPTIONS: ${CADDY_OPTIONS:-}
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:80/healthz"]
    stop_grace_period: 30s

  web:
    <<: *scout
    command: [serve, --host, 0.0.0.0, --port, "8000", --no-worker]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      <<: *probe
      test: [CMD, curl, --silent, --fail-with-body, "http://127.0.0.1:8000/readyz"]
    stop_grace_period: 30s

  worker:
    <<: *scout
    command: [worker, --port, "8001"]
    # It stops first, so relayed replies still have a way in while it waits for them.
    depends_on: [proxy, web]
    healthcheck:
      <<: *probe
      test: [CMD, curl, --silent, --fail-with-body, "http://127.0.0.1:8001/readyz"]
    stop_grace_period: 1m${SCOUT_STOP_GRACE_S:-${SCOUT_REQUEST_DEADLINE_S:-1800}}s

  postgres:
    <<: *service
    image: postgres:17
    # By default it logs a statement that fails, with the replies and hidden answers in it.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    networks: [backend]
    volumes: ["database:/var/lib/postgresql/data"]
    shm_size: 256m
    environment:
      POSTGRES_USER: scout
      POSTGRES_DB: scout
      POSTGRES_PASSWORD: *postgres-password
    healthcheck:
      <<: *probe
      interval: 5s
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, scout]
    stop_grace_period: 1m

  redis:
    <<: *service
    image: redis:7.2
    user: redis
    # It holds wake-up messages and rate counters, so nothing is saved.
    command:
      - sh
      - -c
      - |
        case $$REDISCLI_AUTH in *[!A-Za-z0-9_-]*)
          echo "REDIS_PASSWORD goes into a URL, so it may hold only letters, digits, - and _." >&2; exit 1
        esac
        exec redis-server --port 6379 --save "" --requirepass "$$REDISCLI_AUTH" "$$@"
      - redis
    networks: [backend]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      <<: *probe
      interval: 5s
      test: [CMD-SHELL, "redis-cli -p 6379 ping | grep -q PONG"]

networks:
  backend: { internal: true }

volumes:
  data:
  cache:
  database:
  certificates:
