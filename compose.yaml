# A team's server; see docs/deployment.md. Settings go in a file named .env beside this one.
name: handoff

# No volumes: uploads are in the database, so the web server and the workers share no disk.
x-handoff: &handoff
  build: .
  init: true
  restart: unless-stopped
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgresql://handoff@postgres/handoff
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in .env}
    REDIS_URL: redis://redis:6379/0
    HANDOFF_HOME: /data
    HANDOFF_LOG_LEVEL: ${HANDOFF_LOG_LEVEL:-INFO}
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  web:
    <<: *handoff
    # Only this machine, where the HTTPS proxy runs.
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as u; u.urlopen("http://127.0.0.1:8000/readyz", timeout=15)
      interval: 10s
      timeout: 20s
      start_period: 60s

  worker:
    <<: *handoff
    command: [worker]
    deploy:
      replicas: 2

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: handoff
      POSTGRES_PASSWORD: *password
    volumes: ["postgres:/var/lib/postgresql/data"]
    shm_size: 256mb
    healthcheck:
      # Over TCP, because the server that sets up a new volume answers only on its socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, handoff]
      interval: 3s
      start_period: 60s

  redis:
    image: redis:7
    restart: unless-stopped
    # It carries only job ids, which are sent again if they are lost.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 3s

volumes:
  postgres:
