#!/bin/sh
# Prints a room's outdoor air in cfm: Roomcast's if it is fresh, and either valid or above the design
# value; or else the design value.
# Usage: poll.sh http://127.0.0.1:8000 SCI-101 1300
answer=$(curl -sf --max-time 10 -H "Authorization: Bearer $ROOMCAST_READ_KEY" "$1/v1/rooms/$2/forecast") &&
  until=$(echo "$answer" | jq -er "select(.valid == true or .outdoor_air_cfm > $3) | .valid_until") &&
  [ "$(date -d "$until" +%s)" -ge "$(date +%s)" ] &&
  echo "$answer" | jq .outdoor_air_cfm ||
  echo "$3"
