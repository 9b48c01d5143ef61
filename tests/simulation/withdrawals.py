"""Ways to give a running service less to go on. Each takes the product and its settings."""

from tests.simulation.exports import toml


def _with(product, settings, **changes):
    product.load({"campus": toml(settings | changes)})


def _each_feed(product, settings, **changes):
    feeds = {name: feed | changes for name, feed in settings["feeds"].items()}
    _with(product, settings, feeds=feeds)


def no_building_is_complete(product, settings):
    _with(product, settings, timetable_complete=False)


def one_building_is_not_complete(product, settings):
    _with(product, settings, timetable_complete=settings["timetable_complete"][1:])


def the_feed_is_not_complete(product, settings):
    _each_feed(product, settings, complete=False)


def no_day_is_closed(product, settings):
    _with(product, settings, closed=[])


def there_is_no_period(product, settings):
    _with(product, settings, periods={})


def no_term_has_dates(product, settings):
    _with(product, settings, terms={})


def files_go_stale(product, settings):
    _with(product, settings, max_timetable_age_days=0)


def the_feed_goes_stale(product, settings):
    _each_feed(product, settings, max_age_hours=0.1)


def a_feed_is_unread(product, settings):
    unread = {"unread": {"kind": "icalendar", "url_env": "NOT_SET_YET"}}
    _with(product, settings, feeds=settings["feeds"] | unread)


def the_timetable_is_unread(product, settings):
    _with(product, settings, airflow_unit="L/s")
    versions = product.store.timetables
    (versions.folder / str(versions.served()) / "manifest.json").write_text("{")


def the_database_is_unread(product, _):
    (product.store.folder / "roomcast.db").unlink(missing_ok=True)


WITHDRAWALS = [
    no_building_is_complete,
    one_building_is_not_complete,
    the_feed_is_not_complete,
    no_day_is_closed,
    there_is_no_period,
    no_term_has_dates,
    files_go_stale,
    the_feed_goes_stale,
    a_feed_is_unread,
    the_timetable_is_unread,
    the_database_is_unread,
]
