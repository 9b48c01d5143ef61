"""What `roomcast check` shows of a file."""

from tests.training.inputs.tables.reading import records_of, saved
from training.cli.check import check
from training.inputs.bookings import occurrences

EXPORT = """\
Class schedule
Course,Days,Time,Room,Enrolled,Faculty,Credits,Spare
BIO 101-01,MW;F,9:00-9:50am;1:00-3:00pm,SCI 10,20,"Placeholder, A.",3,

Geology
GEO 101-01,TR,9:00-10:15am,ONLINE,31,"Placeholder, B.",4,
Total,,,,51,,,
"""


def test_every_column_and_row_is_accounted_for_and_meetings_are_shown(tmp_path, capsys):
    check([saved(tmp_path, EXPORT, "Fall 2024.csv")])
    shown = " ".join(capsys.readouterr().out.split())
    for header in EXPORT.splitlines()[1].split(","):
        assert shown.count(f'"{header}"') == 1
    assert "Read 2 rows of sections" in shown
    assert "Other rows: 1 above the header, 1 empty, 2 headings, totals or notes" in shown
    assert "Placed: 1 Left out: 1 no room (as in row 6)" in shown
    assert "Places left out: ONLINE (1)" in shown
    assert "Day codes: F = F (1); MW = MW (1); TR = TR (1)" in shown
    assert "Meetings on each weekday: M (1); T (0); W (1); R (0); F (1); S (0); U (0)" in shown
    assert "3 2024-fall BIO 101 SCI-10 F 13:00-15:00 20" in shown
    assert "Placeholder" not in shown


def test_bookings_are_shown_and_written_so_that_they_read_the_same(tmp_path, capsys):
    text = "Event,Date,Time,Location,Attendees\nFair,2024-09-20,9am-1pm,SCI 10,80\n"
    path, out = saved(tmp_path, text, "events.csv"), tmp_path / "out.csv"
    check([path], out=out)
    assert "SCI-10 F 09:00-13:00 2024-09-20 80" in " ".join(capsys.readouterr().out.split())
    first, again = (
        [
            list(occurrences(row, "event"))
            for row in records_of(each).bookings[each.stem].itertuples()
        ]
        for each in (path, out)
    )
    assert first == again != []
