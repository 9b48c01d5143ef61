"""Reads and posts the console's pages without a browser."""

import html
import re

from tests.running import WRITE_KEY

OPERATOR = "ops", WRITE_KEY


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def main_text(reply):
    return text_of(reply.text.partition("<main")[2].partition(">")[2].partition("</main>")[0])


def rows_of(reply, label):
    """The text of each cell of a table's body."""
    table = re.search(rf'<table[^>]*aria-label="{label}".*?</table>', reply.text, re.DOTALL)[0]
    rows = re.findall(r"<tr.*?</tr>", table.partition("</thead>")[2], re.DOTALL)
    return [list(map(text_of, re.findall(r"<t[dh].*?</t[dh]>", row, re.DOTALL))) for row in rows]


def hidden(reply, name):
    found = re.search(rf'name="{name}" value="([^"]*)"', reply.text)
    return found and html.unescape(found[1])


def post(api, path, **form):
    return api.post(path, data=form, auth=OPERATOR, headers={"Accept": "text/html"})


def confirmed(api, path, **form):
    """Post a form that asks first, and say yes. Gives the question and the result."""
    asked = post(api, path, **form)
    assert hidden(asked, "confirm"), main_text(asked)
    done = post(api, path, **form, confirm=hidden(asked, "confirm")).raise_for_status()
    return main_text(asked), main_text(done)


def answer(api, room_id, at):
    return api.get(f"v1/rooms/{room_id}/forecast", params={"at": f"2025-{at}"}).json()
