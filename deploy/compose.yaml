# The service, and the jobs that keep its store fresh from ./exports. See docs/operations.md.
name: roomcast

x-roomcast: &roomcast
  image: roomcast
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  volumes: ["store:/store", "./exports:/exports:ro"]

# Only `service` builds the image, and the jobs use it.
x-job: &job
  <<: *roomcast
  pull_policy: never
  depends_on: [service]
  healthcheck: { disable: true }

services:
  service:
    <<: *roomcast
    build: ..
    pull_policy: build
    ports: ["8000:8000"]
    volumes: ["store:/store"]
    secrets: [read_key, write_key]
    environment:
      ROOMCAST_READ_KEY_FILE: /run/secrets/read_key
      ROOMCAST_WRITE_KEY_FILE: /run/secrets/write_key

  import:
    <<: *job
    command: [sh, -c, "while true; do from-exports import; sleep 3600; done"]

  fit:
    <<: *job
    command:
      - sh
      - -c
      - |
        while true; do
          from-exports fit
          roomcast models prune
          sleep $$((86400 - ($$(date +%s) - 7 * 3600) % 86400))  # until 07:00 UTC
        done

  sync:
    <<: *job
    # It waits until an import has brought in a campus.toml with feeds.
    command: [roomcast, sync, --every, "5"]
    # The variables that campus.toml's password_env and url_env name.
    env_file: [{ path: ./secrets/feeds.env, required: false }]

  collect:
    <<: *job
    # It waits until campus.toml names something to collect. BACnet needs no broadcast.
    command: [roomcast, collect, --every, "1"]
    env_file: [{ path: ./secrets/feeds.env, required: false }]

  # It writes to controllers, so it runs only with `--profile schedules`.
  schedules:
    <<: *job
    profiles: [schedules]
    network_mode: host
    command: [roomcast, schedules, push, --every, "5"]

secrets:
  read_key: { file: ./secrets/read_key }
  write_key: { file: ./secrets/write_key }

volumes:
  store:
