# Prometheus alert rules, for a scrape job named `roomcast`. Each one needs somebody to act.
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
      - alert: RoomcastBudgetBroken
        expr: roomcast_source_over_budget == 1
        annotations: { summary: "{{ $labels.source }} has lost too much; see `roomcast sources held`" }
      # A quarter of its time is left, or none is.
      - alert: RoomcastSourceGoingStale
        expr: >-
          roomcast_source_age_seconds > 3 * roomcast_source_fresh_seconds
          or roomcast_source_fresh_seconds == 0
        for: 15m
        annotations: { summary: "{{ $labels.source }} is stale or soon will be; has its export or feed stopped?" }
      # A tenth of the campus more than at any time in the six days up to this time yesterday.
      - alert: RoomcastFullAirJumped
        expr: >-
          roomcast_rooms_in_doubt - max_over_time(roomcast_rooms_in_doubt[6d] offset 1d)
          > 0.1 * roomcast_rooms
        for: 30m
        annotations: { summary: "Many more rooms than usual are at full air; /v1/doubts says why" }
      - alert: RoomcastCounterDoubted
        expr: roomcast_counter_doubted{reason!="unproven"} == 1
        annotations: { summary: "The counter of {{ $labels.room_id }} is {{ $labels.reason }}; /v1/model has the cure" }
      - alert: RoomcastCo2Stuck
        expr: roomcast_co2_stuck == 1
        annotations: { summary: "CO2 in {{ $labels.room_id }} stays over its limit; check the room and the sensor" }
      - alert: RoomcastSensorClockWrong
        expr: abs(roomcast_sensor_clock_seconds) > 300
        for: 1h
        annotations: { summary: "Readings of {{ $labels.room_id }} are wrongly dated; set its gateway's clock" }
      - alert: RoomcastPublisherDown
        expr: roomcast_publisher_up == 0 or increase(roomcast_publisher_restarts_total[30m]) > 2
        for: 5m
        annotations: { summary: "{{ $labels.protocol }} is not publishing current values; the log says why" }
      - alert: RoomcastPublisherBehind
        expr: min_over_time(roomcast_publisher_backlog[15m]) > 0
        annotations: { summary: "A {{ $labels.protocol }} subscriber or broker is not taking its changes" }
      - alert: RoomcastShortOfAir
        expr: >-
          sum(increase(roomcast_shortfalls_total{above="design_headcount"}[1d]))
          > 10 + 0.015 * sum(increase(roomcast_counts_total[1d]))
        annotations: { summary: "Counts are often above the design headcount" }
