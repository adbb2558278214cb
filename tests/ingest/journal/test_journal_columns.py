import pytest

from journal_support import fields_of, json_lines, parse

DUMP = {"MESSAGE_ID": "fc2e22bc6ee647b6b90729ab34a250b1", "COREDUMP_UNIT": "api.service"}
SERVICE = {"_PID": "70", "_UID": "998", "_SYSTEMD_UNIT": "web.service"}
USER = {"_PID": "80", "_UID": "1000", "_SYSTEMD_UNIT": "user@1000.service"}
UNITS = {
    "a service": (SERVICE, "web.service"),
    "the kernel": ({"_TRANSPORT": "kernel"}, None),
    "the manager": ({"_PID": "1", "_UID": "0", "_SYSTEMD_UNIT": "init.scope", "UNIT": "api.service"}, "api.service"),
    "the manager on itself": ({"_PID": "1", "_SYSTEMD_UNIT": "init.scope"}, "init.scope"),
    "a user service": (USER | {"_SYSTEMD_USER_UNIT": "sync.service"}, "sync.service"),
    "a user manager": (USER | {"_SYSTEMD_USER_UNIT": "init.scope", "USER_UNIT": "sync.service"}, "sync.service"),
    "a user manager on itself": (USER | {"_SYSTEMD_USER_UNIT": "init.scope"}, "user@1000.service"),
    "a core dump": (DUMP | SERVICE | {"_SYSTEMD_UNIT": "systemd-coredump@0-9-0.service"}, "api.service"),
    "a user service's core dump": (DUMP | {"_UID": "0", "COREDUMP_USER_UNIT": "sync.service"}, "sync.service"),
    "a daemon of root's": (SERVICE | {"_UID": "0", "OBJECT_SYSTEMD_UNIT": "api.service"}, "api.service"),
    "an export without senders": ({"UNIT": "api.service"}, "api.service"),
    "a forged unit": (SERVICE | {"UNIT": "api.service"}, "web.service"),
    "a forged user unit": (SERVICE | {"USER_UNIT": "sync.service"}, "web.service"),
    "a user service naming another": (
        USER | {"_SYSTEMD_USER_UNIT": "a.service", "USER_UNIT": "b.service"},
        "a.service",
    ),
    "a forged core dump": (SERVICE | DUMP, "web.service"),
    "a forged object": (SERVICE | {"OBJECT_SYSTEMD_UNIT": "api.service"}, "web.service"),
}


def test_the_unit_is_the_one_that_a_trusted_sender_speaks_of():
    units = parse(json_lines(*(fields for fields, _ in UNITS.values()))).entries["unit"]

    assert dict(zip(UNITS, units, strict=True)) == {case: unit for case, (_, unit) in UNITS.items()}


@pytest.mark.parametrize(
    ("fields", "column", "value"),
    [
        ({"_COMM": "cron"}, "identifier", "cron"),
        ({"SYSLOG_PID": "12"}, "pid", 12),
        ({"PRIORITY": "9"}, "priority", None),
        ({"PRIORITY": ["3", "6"]}, "priority", 3),
    ],
)
def test_columns_fall_back_and_take_only_sound_values(fields, column, value):
    assert parse(json_lines(fields)).entries[column].item() == value


def test_a_field_that_varies_by_entry_does_not_multiply_the_sets():
    batch = parse(json_lines(*({"MESSAGE": "hit", "_PID": "7", "REQUEST_ID": f"r{n}"} for n in range(200))))

    assert batch.field_sets.to_list() == ['{"_PID":"7"}']
    assert fields_of(batch)[199]["REQUEST_ID"] == "r199"


def test_the_order_of_keys_does_not_multiply_the_sets():
    assert len(parse(json_lines({"A": "1", "B": "2"}, {"B": "2", "A": "1"}, {"A": "2", "B": "1"})).field_sets) == 2


def test_repeated_values_keep_their_order():
    one, two = fields_of(parse(json_lines({"TAG": ["a", "b"]}, {"TAG": ["b", "a"]})))

    assert (one["TAG"], one["TAG#2"], two["TAG"], two["TAG#2"]) == ("a", "b", "b", "a")


@pytest.mark.parametrize("cursor", ["s=ab;i=1;b=cd;m=2;t=3;x=4", "anything"])
def test_a_cursor_that_disagrees_with_its_entry_is_kept_as_it_is(cursor):
    (fields,) = fields_of(parse(json_lines({"__CURSOR": cursor, "MESSAGE": "moved in time"})))

    assert (fields["__CURSOR"], fields["__REALTIME_TIMESTAMP"]) == (cursor, "1800000000000000")


def test_entries_without_a_clock_have_no_time():
    assert parse(b'{"MESSAGE":"a","_PID":"1"}\nstray\n').entries["ts"].to_list() == [None, None]
