"""The BACnet point list."""

from fastapi import Response

from occupancy.spreadsheet import csv_text
from service.api.access import Access
from service.api.dependencies import CampusSnapshot, ServiceSettings
from service.api.routing import api_router
from service.publishing.points import Point, point_list
from service.publishing.subjects import subjects

router = api_router(Access.READ, "Zones and buildings")
ROUTERS = (router,)


@router.get(
    "/v1/bacnet/points.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}}
)
def get_bacnet_points(snapshot: CampusSnapshot, settings: ServiceSettings) -> Response:
    """Every object that `--bacnet` serves, with its type, number and units."""
    points = point_list(subjects(snapshot.planner), settings.bacnet_units)
    rows = ((settings.bacnet_device, *point) for point in points)
    return Response(csv_text(("device", *Point._fields), rows), media_type="text/csv")
