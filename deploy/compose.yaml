# The service, and a fit each night on whatever lies in ./exports. See docs/operations.md.
name: roomcast

x-roomcast: &roomcast
  build: ..
  image: roomcast
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]

services:
  service:
    <<: *roomcast
    ports: ["8000:8000"]
    volumes: ["store:/store"]
    secrets: [read_key, write_key]
    environment:
      ROOMCAST_READ_KEY_FILE: /run/secrets/read_key
      ROOMCAST_WRITE_KEY_FILE: /run/secrets/write_key

  fit:
    <<: *roomcast
    volumes: ["store:/store", "./exports:/exports:ro"]
    healthcheck: { disable: true }
    # The export job writes its date to as-of, so that an export which stops arriving goes stale.
    command:
      - sh
      - -c
      - |
        while true; do
          roomcast fit /exports/sections/* --rooms /exports/rooms.csv \
            --campus /exports/campus.toml --as-of "$$(cat /exports/as-of)" && roomcast models prune
          sleep $$((86400 - ($$(date +%s) - 7 * 3600) % 86400))  # until 07:00 UTC
        done

secrets:
  read_key: { file: ./secrets/read_key }
  write_key: { file: ./secrets/write_key }

volumes:
  store:
