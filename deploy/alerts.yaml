# Prometheus alert rules, for a scrape job named `roomcast`.
groups:
  - name: roomcast
    rules:
      - alert: RoomcastDown
        expr: up{job="roomcast"} == 0 or roomcast_ready == 0
        for: 5m
        annotations: { summary: "Roomcast is not answering, so rooms should be at design airflow" }
      - alert: RoomcastSourceFailing
        expr: roomcast_source_failing == 1
        for: 5m
        annotations: { summary: "The {{ $labels.source }} cannot be followed; the log says why" }
      - alert: RoomcastSourceStale
        expr: roomcast_source_fresh_seconds == 0
        for: 15m
        annotations: { summary: "{{ $labels.source }} is stale or missing, so its rooms are at full air" }
      - alert: RoomcastSourceAgeing
        expr: roomcast_source_age_seconds > (roomcast_source_fresh_seconds > 0)
        annotations: { summary: "{{ $labels.source }} is half way to stale; has its export or feed stopped?" }
      - alert: RoomcastBookingsHeld
        expr: roomcast_source_held_bookings > 0
        for: 1d
        annotations: { summary: "Bookings vanished from {{ $labels.source }}; see `roomcast sources`" }
      - alert: RoomcastCounterDoubted
        expr: roomcast_counter_doubted{reason!="unproven"} == 1
        annotations: { summary: "The counter of {{ $labels.room_id }} is {{ $labels.reason }}; /v1/model has the cure" }
      - alert: RoomcastCounterUnproven
        expr: roomcast_counter_doubted{reason="unproven"} == 1
        for: 3w
        annotations: { summary: "The counter of {{ $labels.room_id }} has not proved itself in three weeks" }
      - alert: RoomcastCo2Stuck
        expr: roomcast_co2_stuck == 1
        annotations: { summary: "CO2 in {{ $labels.room_id }} stays over its limit; check the room and the sensor" }
      - alert: RoomcastPublisherDown
        expr: roomcast_publisher_up == 0 or increase(roomcast_publisher_restarts_total[30m]) > 2
        for: 5m
        annotations: { summary: "{{ $labels.protocol }} is not publishing current values; the log says why" }
      - alert: RoomcastPublisherBehind
        expr: min_over_time(roomcast_publisher_backlog[15m]) > 0
        annotations: { summary: "A {{ $labels.protocol }} subscriber or broker is not taking its changes" }
      - alert: RoomcastModelOld
        expr: roomcast_model_age_seconds > 14 * 86400
        annotations: { summary: "No model promoted for two weeks; is a gate holding fits back?" }
      - alert: RoomcastShortOfAir
        expr: >-
          sum(increase(roomcast_shortfalls_total{above="design_headcount"}[1d]))
          > 10 + 0.015 * sum(increase(roomcast_counts_total[1d]))
        annotations: { summary: "Counts are often above the design headcount" }
      - alert: RoomcastRefusing
        expr: sum(increase(roomcast_requests_total{status="503"}[15m])) > 0
        annotations: { summary: "Requests are failing with 503" }
