# Three servers on one PostgreSQL, behind a proxy at http://localhost:8080. docs/operations.md says how to start them.
services:
  database:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_USER: sluice
      POSTGRES_PASSWORD: ${SLUICE_DATABASE_PASSWORD:?Set it to a long word of letters and digits}
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=sluice]
      interval: 2s
      retries: 30

  sluice:
    build: .
    restart: unless-stopped
    deploy:
      replicas: 3
    # A server takes up to 23 s to hand its runs over.
    stop_grace_period: 30s
    mem_limit: 2g
    depends_on:
      database:
        condition: service_healthy
    environment:
      SLUICE_DATABASE_URL: jdbc:postgresql://database:5432/sluice?user=sluice&password=${SLUICE_DATABASE_PASSWORD}
      SLUICE_SECRET_KEY: ${SLUICE_SECRET_KEY:?Set it to a long random string}
      SLUICE_ADMIN_KEY:
      SLUICE_PUBLIC_URL: http://localhost:8080
      SLUICE_PROXIES: 172.29.0.0/24

  proxy:
    image: caddy:2
    restart: unless-stopped
    depends_on: [sluice]
    ports:
      - 127.0.0.1:8080:8080
    configs:
      - source: proxy
        target: /etc/caddy/Caddyfile

configs:
  proxy:
    # The cookie keeps a browser at one server, which the screens need.
    content: |
      :8080 {
        reverse_proxy {
          dynamic a sluice 8080
          lb_policy cookie
          lb_try_duration 10s
        }
      }

networks:
  default:
    ipam:
      config:
        - subnet: 172.29.0.0/24

volumes:
  database:
