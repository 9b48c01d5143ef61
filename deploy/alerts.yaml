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
      - alert: RoomcastTimetableOld
        expr: roomcast_timetable_age_seconds > 7 * 86400
        annotations: { summary: "No fresh export for a week; setback will stop" }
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
