#!/usr/bin/env bash
# Runs an image with buildah: it must import and fit the sample campus, estimate its savings,
# answer and be healthy, and not as root.
set -euo pipefail
container=$(buildah from --pull-never "$1")
trap 'buildah rm "$container" >/dev/null' EXIT

buildah run --env ROOMCAST_HOST=127.0.0.1 --env ROOMCAST_PORT=18000 "$container" -- bash -euc '
  test "$(id -u)" != 0
  roomcast sample /tmp/sample
  cd /tmp/sample
  roomcast import sections.csv --rooms rooms.csv --campus campus.toml --bookings calendar.ics
  python -m training.fit
  roomcast savings --weather weather.epw --out savings.html
  roomcast serve &
  trap "kill $!" EXIT
  for _ in $(seq 60); do python -m service.probe 2>/dev/null && break; sleep 0.5; done
  python -c "
import http.client, json
service = http.client.HTTPConnection(\"127.0.0.1\", 18000)
service.request(\"GET\", \"/v1/rooms/SCI-101/forecast\")
answer = json.load(service.getresponse())
print(answer)
assert answer[\"valid\"]"
'
