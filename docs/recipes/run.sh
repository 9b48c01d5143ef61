#!/bin/sh
# Prints whether a zone's fan should run: true if a fresh answer says so, false if a fresh and valid
# one says not, or else `clock`, which means that the controller's own time clock decides.
# Usage: run.sh http://127.0.0.1:8000 AHU-1
answer=$(curl -sf --max-time 10 -H "Authorization: Bearer $ROOMCAST_READ_KEY" "$1/v1/zones/$2/forecast") &&
  until=$(echo "$answer" | jq -er 'select(.valid == true or .run == true) | .valid_until') &&
  [ "$(date -d "$until" +%s)" -ge "$(date +%s)" ] &&
  echo "$answer" | jq .run ||
  echo clock
