"""One awkward journal in each text mode of two journalctl versions, against its true entries."""

import json
import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from support import FORMATS

EXPECTED = json.loads((FORMATS / "expected.json").read_text())
COMMANDS = {name: about.get("command") for name, about in EXPECTED["files"].items()}
SHORT = [name for name in COMMANDS if re.search("/(short|with-unit)", name) and "no-entries" not in name]
PRINTED = [entry for entry in EXPECTED["entries"] if entry["n"] != 27]
WRITTEN = datetime(2026, 1, 2, tzinfo=UTC)
HOUR = 3_600_000_000


def last_value(entry, field, key):
    return entry.get("repeated", {}).get(field, [entry[key]])[-1]


def as_printed(message):
    return re.sub(r"\x1b\[\d+m", "", message).removesuffix("\n")


@pytest.fixture(params=SHORT)
def form(request, read):
    """The command that printed a form, and its entries oldest first."""
    name = request.param
    zone = ZoneInfo("Europe/Berlin") if name.endswith("short-berlin.txt") else None
    result = read((FORMATS / name).read_bytes(), written=WRITTEN, zone=zone)
    assert result.unparsed == 0
    entries = result.entries.reverse() if "reverse" in name else result.entries
    return COMMANDS[name], result.format, list(zip(entries.iter_rows(named=True), PRINTED, strict=True))


def test_each_mode_gives_the_true_entries(form):
    command, name, pairs = form
    mode = re.search(r"-o (\S+)", command)
    assert name == (mode[1] if mode else "short")
    for got, true in pairs:
        check_message(command, got, true)
        check_sender(command, got, true)
        check_time(command, got, true)
        first_boot = pairs[-1 if " -r" in command else 0][1]["boot_id"]
        assert got["boot_id"] == (None if " -q" in command or true["boot_id"] == first_boot else true["boot_id"])


def check_message(command, got, true):
    message = as_printed(last_value(true, "MESSAGE", "message"))
    if "--all" in command:
        assert got["message"] == message.partition("\0")[0]
    elif re.search("[\0\r\x85\ufffd]", message):
        assert got["message"].endswith("B blob data]")
    else:
        assert got["message"] == message.replace("\t", " " * 8)


def check_sender(command, got, true):
    assert got["host"] == (None if "--no-hostname" in command else true["host"])
    assert got["pid"] == true["pid"]
    if "with-unit" not in command:
        assert got["identifier"] == (last_value(true, "SYSLOG_IDENTIFIER", "identifier") or "python3")
        assert got["unit"] is None
    elif true["systemd_unit"] == "init.scope":
        assert (got["identifier"], got["unit"]) == ("systemd", None)
    else:
        assert got["unit"] == ("syncer.service" if true["identifier"] == "syncer" else true["systemd_unit"])


def check_time(command, got, true):
    instant = true.get("source_realtime_us", true["realtime_us"])
    if re.search("monotonic|delta", command):
        assert got["ts"] is None
        # 257 moves the monotonic time by the sender's delay, and 252 prints the kernel's own.
        assert abs(got["monotonic"] - true["monotonic_us"]) <= max(true["realtime_us"] - instant, 250_000)
        return
    if not re.search("precise|unix", command):
        instant -= instant % 1_000_000
    if command == "TZ=Europe/Berlin journalctl -o short" and true["n"] <= 3:
        instant += HOUR  # Both passes through the repeated hour print 02:30:00, so nothing tells them apart.
    assert round(got["ts"].timestamp() * 1_000_000) == instant


@pytest.mark.parametrize("version", ["v252", "v257"])
def test_cat_gives_its_lines_even_one_that_quotes_a_stamp(read, version):
    data = (FORMATS / version / "cat.txt").read_bytes()
    lines = re.sub(r"\x1b\[\d+m", "", data.decode(errors="replace")).split("\n")

    result = read(data)

    assert result["message"] == [line for line in lines if line]
    assert (result.format, result.unparsed, set(result["ts"])) == ("plain", 0, {None})


@pytest.mark.parametrize("text", [(FORMATS / "v257/short-no-entries.txt").read_bytes(), b"", b"\n\n"])
def test_an_empty_answer_has_no_entries(read, text):
    assert read(text).entries.is_empty()


def test_messages_lost_to_blob_data_are_said(read):
    assert any("--all" in note for note in read((FORMATS / "v257/short-iso.txt").read_bytes()).notes)
    assert not any("--all" in note for note in read((FORMATS / "v257/short-all.txt").read_bytes()).notes)


def test_the_hint_of_missing_permission_becomes_a_note(read):
    result = read(
        "Hint: You are currently not seeing messages from other users and the system.\n"
        "      Users in groups 'adm', 'systemd-journal' can see all messages.\n"
        "      Pass -q to turn off this notice.\n"
        "2026-05-01T10:00:00+02:00 web1 api[812]: listening\n"
    )

    assert (result["message"], result["line"], result.unparsed) == (["listening"], [4], 0)
    assert ["sudo" in note for note in result.notes] == [True]


def test_the_catalog_of_older_versions_is_no_entry(read):
    result = read(
        "May 01 10:00:00 web1 systemd[1]: Failed to start Shop API.\n"
        "-- Subject: Unit api.service has failed\n"
        "-- \n"
        "-- The result is failed.\n"
        "May 01 10:00:01 web1 api[812]: listening\n"
    )

    assert result["message"] == ["Failed to start Shop API.", "listening"]
