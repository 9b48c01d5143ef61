"""The settings of the energy estimate."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from occupancy.campus.settings.values import Hours, HoursOrNone, Table

KWH_PER_THERM = 29.3071

System = Literal["vav", "single_zone", "outdoor_air_unit"]
Fuel = Literal["gas", "electricity", "district"]
Coil = Literal["refrigerant", "chilled_water"]

# Strict, since pydantic would otherwise take `true` for 1.
Number = Annotated[float, Field(strict=True)]
Share = Annotated[Number, Field(ge=0, le=1)]
Effectiveness = Annotated[Number, Field(ge=0, le=0.95)]
RoomTemperature = Annotated[Number, Field(ge=5, le=35)]
PerUnit = Annotated[Number, Field(ge=0, le=1_000_000)]


class PerFuel(Table):
    """A price or a carbon factor for each form of energy. One that is not given is not known."""

    electricity_kwh: PerUnit | None = None
    gas_therm: PerUnit | None = None
    district_kwh: PerUnit | None = None


class EnergySettings(Table):
    """`[energy]`. A zone may give any of these for itself; see `for_zone`."""

    system: System = "vav"
    fan_hours: Hours | None = None
    weekend_fan_hours: HoursOrNone | None = None
    break_fan_hours: HoursOrNone | None = None
    """These three are today's time clocks. One that is not given follows the open hours."""
    heat_recovery: Effectiveness = 0.0
    moisture_recovery: Effectiveness = 0.0
    economizer: bool = True

    heating_fuel: Fuel = "gas"
    heating_efficiency: Annotated[Number, Field(ge=0.2, le=10)] | None = None
    """A heat pump's COP. If not given, 0.8 for gas and 1 for the other fuels."""
    cooling_cop: Annotated[Number, Field(ge=0.5, le=20)] = 4.0
    prices: PerFuel = PerFuel()
    kg_co2: PerFuel = PerFuel()
    currency: Annotated[str, Field(min_length=1, max_length=4)] = "$"

    heating_setpoint_c: RoomTemperature = 21.0
    cooling_setpoint_c: RoomTemperature = 24.0
    heating_setback_c: RoomTemperature = 16.0
    cooling_setback_c: RoomTemperature = 29.0
    max_humidity: Annotated[Number, Field(ge=0.3, le=1)] = 0.6

    envelope_w_per_k_m2: Annotated[Number, Field(ge=0, le=20)] = 0.7
    """Heat lost through the outer wall and window, for each m2 of floor."""
    solar_aperture: Share = 0.045
    """Window area times its solar heat gain coefficient, over floor area: 12 m2 at 0.35 in 93."""
    equipment_w_per_m2: Annotated[Number, Field(ge=0, le=500)] = 14.0
    """Lights and equipment in class. A tenth stays on at other times."""
    heat_capacity_kj_per_k_m2: Annotated[Number, Field(ge=0, le=1000)] = 165.0
    """Of the structure, for each m2 of floor. The default is ISO 13790's medium class."""
    person_w: Annotated[Number, Field(ge=50, le=600)] = 120.0

    supply_air_c: Annotated[Number, Field(ge=5, le=20)] = 12.8
    cooling_coil: Coil = "refrigerant"
    supply_per_outdoor_air: Annotated[Number, Field(ge=1, le=10)] = 1.5
    box_minimum_share: Share = 0.0
    """A floor under a VAV box's flow that does not follow its outdoor air, as a share of full."""
    box_maximum_cfm_per_ft2: Annotated[Number, Field(ge=0.1, le=20)] = 1.2
    fan_pressure_pa: Annotated[Number, Field(ge=0, le=5000)] = 1000.0
    fan_efficiency: Annotated[Number, Field(ge=0.1, le=1)] = 0.6

    @model_validator(mode="after")
    def _check_what_is_given(self) -> Self:
        """A zone's table is checked in full only once it has been laid over `[energy]`."""
        is_whole = type(self) is EnergySettings
        self._check_together(
            set(EnergySettings.model_fields) if is_whole else self.model_fields_set
        )
        return self

    @model_serializer(mode="wrap")
    def _only_what_is_given(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """A stored default must not come back as if given: a zone's would hide the campus's."""
        not_given = EnergySettings.model_fields.keys() - self.model_fields_set
        return {name: value for name, value in dump(self).items() if name not in not_given}

    @property
    def heat_per_fuel(self) -> float:
        """The heating plant's efficiency, given or assumed."""
        return self.heating_efficiency or (0.8 if self.heating_fuel == "gas" else 1.0)

    def for_zone(self, zone: "EnergySettings | None") -> "EnergySettings":
        """These settings under a zone's own. Raises ValueError if they cannot hold together."""
        names = zone.model_fields_set & EnergySettings.model_fields.keys() if zone else set()
        own = {name: getattr(zone, name) for name in names}
        for name in names & {"prices", "kg_co2"}:
            own[name] = getattr(self, name).model_copy(
                update=own[name].model_dump(exclude_none=True)
            )
        if own.get("heating_fuel", self.heating_fuel) != self.heating_fuel:
            own.setdefault("heating_efficiency", None)  # a boiler's is not a heat pump's
        merged = self.model_copy(update=own)
        merged._check_together(set(EnergySettings.model_fields))
        return merged

    def _check_together(self, known: set[str]) -> None:
        for lower, upper in _IN_ORDER:
            low, high = getattr(self, lower), getattr(self, upper)
            if {lower, upper} <= known and low > high:
                raise ValueError(f"{lower} ({low:g}) is above {upper} ({high:g})")
        if {"supply_air_c", "cooling_setpoint_c"} <= known and (
            self.supply_air_c > self.cooling_setpoint_c - 2
        ):
            raise ValueError("supply_air_c must be at least 2 degrees under cooling_setpoint_c")
        is_bought_heat = "heating_fuel" in known and self.heating_fuel != "electricity"
        if is_bought_heat and self.heat_per_fuel > 1:
            raise ValueError(
                f"heating_efficiency is {self.heat_per_fuel:g}, but that of {self.heating_fuel} "
                'heat is at most 1. For a heat pump, set heating_fuel = "electricity"'
            )


_IN_ORDER = (
    ("heating_setback_c", "heating_setpoint_c"),
    ("heating_setpoint_c", "cooling_setpoint_c"),
    ("cooling_setpoint_c", "cooling_setback_c"),
)
