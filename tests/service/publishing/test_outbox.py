"""The order in which MQTT messages go out."""

from hypothesis import given
from hypothesis import strategies as st

from service.publishing.mqtt.outbox import Outbox


def drained(outbox, now):
    sent = []
    while message := outbox.take(now):
        outbox.accepted(message.topic)
        sent.append((message.topic, message.payload))
    return sent


def sent_once(*topics):
    outbox = Outbox()
    for topic in topics:
        outbox.put(topic, b"0", False, 0)
    assert not outbox.is_current(0)
    drained(outbox, 0)
    return outbox


def test_rises_go_first_then_other_changes_then_repeats():
    outbox = sent_once("steady", "falls", "rises")
    assert drained(outbox, 59) == []
    outbox.put("falls", b"1", False, 59)
    outbox.put("rises", b"1", True, 60)
    outbox.put("rises", b"2", False, 60)
    assert drained(outbox, 60) == [("rises", b"2"), ("falls", b"1"), ("steady", b"0")]


def test_values_are_not_current_while_a_rise_is_overdue_or_a_topic_is_refused():
    outbox = sent_once("a")
    outbox.put("a", b"1", True, 10)
    assert (outbox.is_current(69), outbox.is_current(70)) == (True, False)
    outbox.refused(outbox.take(70).topic, 70)
    assert (outbox.is_current(71), drained(outbox, 79)) == (False, [])
    assert (drained(outbox, 80), outbox.is_current(80)) == ([("a", b"1")], True)


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from(["rise", "fall", "send", "refuse"])))
)
def test_the_broker_ends_with_every_latest_value(steps):
    outbox, wanted, broker = Outbox(), {}, {}
    for now, (topic, step) in enumerate(steps):
        if step in ("rise", "fall"):
            wanted[topic] = b"%d" % now
            outbox.put(topic, wanted[topic], step == "rise", now)
        elif (message := outbox.take(now)) and step == "send":
            broker[message.topic] = message.payload
        elif message:
            outbox.refused(message.topic, now)
    assert broker | dict(drained(outbox, len(steps) + 10)) == wanted
