# A team's plughost: three nodes on PostgreSQL, behind Caddy. Copy env.example to .env, fill it in, and run
# `docker compose up --build --detach` in this folder.
name: plughost

x-node: &node
  build: ..
  restart: unless-stopped
  depends_on:
    postgres:
      condition: service_healthy
  # Past the delay and the 10 s in which dispatched calls may finish.
  stop_grace_period: 20s
  environment:
    PLUGHOST_DATABASE_URL: postgres://plughost@postgres/plughost
    PGPASSWORD: ${DATABASE_PASSWORD:?}
    PLUGHOST_VAULT_KEY: ${VAULT_KEY:?}
    PLUGHOST_SHARED_DIR: /shared
    PLUGHOST_PUBLIC_URL: https://${DOMAIN:?}
    PLUGHOST_PAGES_DOMAIN: ${PAGES_DOMAIN:?}
    PLUGHOST_OIDC_ISSUER: ${OIDC_ISSUER:?}
    PLUGHOST_OIDC_CLIENT_ID: ${OIDC_CLIENT_ID:?}
    PLUGHOST_OIDC_CLIENT_SECRET: ${OIDC_CLIENT_SECRET:-}
    PLUGHOST_FIRST_ADMINS: ${FIRST_ADMINS:?}
    # Lets the load balancer notice before a node stops.
    PLUGHOST_SHUTDOWN_DELAY: 3s
  volumes:
    - shared:/shared

services:
  node1: *node
  node2: *node
  node3: *node

  postgres:
    image: postgres:17
    restart: unless-stopped
    # Each service of each member is an advisory lock. This makes room for about 100,000.
    command: [postgres, -c, max_locks_per_transaction=1024]
    environment:
      POSTGRES_USER: plughost
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?}
    healthcheck:
      # Over TCP, on which the server that runs during the first setup does not listen.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=plughost]
      interval: 2s
      retries: 30
    volumes:
      - database:/var/lib/postgresql/data

  balancer:
    image: caddy:2
    restart: unless-stopped
    ports:
      - "443:443"
    environment:
      DOMAIN: ${DOMAIN:?}
      PAGES_DOMAIN: ${PAGES_DOMAIN:?}
      NODES: node1:7466 node2:7466 node3:7466
      TLS_DIR: /tls
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - ${TLS_DIR:?}:/tls:ro

volumes:
  database:
  shared:
