"""The settings of the energy estimate."""

from occupancy.campus.settings.values import Hours, Table


class EnergySettings(Table):
    """`[energy]`. A zone may give any of these for itself."""

    fan_hours: Hours | None = None
