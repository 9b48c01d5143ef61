"""Airflow in the unit that a campus has chosen for its pages."""

from occupancy.ventilation.room import LS_PER_CFM


def in_unit(cfm: float, unit: str) -> float:
    return cfm if unit == "cfm" else cfm * LS_PER_CFM
