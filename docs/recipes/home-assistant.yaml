# For configuration.yaml. In secrets.yaml: roomcast_authorization: Bearer <the read key>
rest:
  - resource: http://127.0.0.1:8000/v1/rooms/SCI-101/forecast
    scan_interval: 60
    headers:
      Authorization: !secret roomcast_authorization
    sensor:
      - name: Roomcast SCI-101
        value_template: "{{ 'valid' if value_json.valid is true else 'invalid' }}"
        json_attributes: [valid_until, outdoor_air_cfm]

template:
  - sensor:
      - name: SCI-101 outdoor air
        unit_of_measurement: ft³/min
        # 1300 is the design airflow. An answer may be one poll past its end before it is dropped.
        state: >-
          {% set source = 'sensor.roomcast_sci_101' %}
          {% set until = as_timestamp(state_attr(source, 'valid_until'), 0) %}
          {% set usable = until + 60 >= as_timestamp(now()) and is_state(source, 'valid') %}
          {{ state_attr(source, 'outdoor_air_cfm') if usable else 1300 }}
