import pytest


def fail(log, second, name, reason):
    log.add(second, name, reason)
    log.fails(second + 0.1, name)


def begin(log, *names):
    for name in names:
        log.starts(0, name)


def test_a_port_that_one_unit_listens_on_and_another_names_links_them(log):
    begin(log, "stock", "shop")
    log.add(1, "stock", "Listening on 127.0.0.1:7100")
    fail(log, 500, "stock", "FATAL: index is corrupt")
    fail(log, 505, "shop", "Error: connect ECONNREFUSED 127.0.0.1:7100")

    [incident] = log.incidents()

    assert (incident["unit"], incident["why"]["text"]) == ("stock.service", "FATAL: index is corrupt")


def test_unrelated_failures_stay_apart_and_the_earliest_comes_first(log):
    begin(log, "stock", "mailer")
    fail(log, 500, "stock", "FATAL: index is corrupt")
    fail(log, 500.5, "mailer", "Error: the template welcome.txt is invalid")

    assert [incident["unit"] for incident in log.incidents()] == ["stock.service", "mailer.service"]


def test_a_declared_dependency_links_them(log):
    begin(log, "stock", "mailer")
    fail(log, 500, "stock", "FATAL: index is corrupt")
    fail(log, 503, "mailer", "Error: the upstream is unavailable")

    assert len(log.incidents()) == 2
    assert [len(incident["findings"]) for incident in log.incidents("depends: {mailer: [stock]}")] == [2]


def test_what_changed_just_before_is_listed_and_not_linked(log):
    begin(log, "shop")
    log.every(60, 1, 4000, "shop", "served order {n}")
    log.add(3990, "systemd[1]", "Starting deploy.service - Deploy...")
    log.add(3995, "systemd[1]", "Finished deploy.service - Deploy.")
    fail(log, 4000, "shop", "KeyError: 'DATABASE_URL'")

    [incident] = log.incidents()

    assert [(each["unit"], each["what"]) for each in incident["preceded_by"]] == [
        ("deploy.service", "ran for the first time")
    ]
    assert incident["unit"] == "shop.service"


@pytest.mark.parametrize(
    ("reason", "units"),
    [
        ("ModuleNotFoundError: No module named 'yaml'", ["camera.service", "shop.service"]),
        ("FATAL: index is corrupt", ["camera.service"]),
    ],
)
def test_a_full_disk_takes_in_only_the_failures_that_it_can_bring_about(log, reason, units):
    begin(log, "camera", "shop")
    log.add(500, "camera", "write /mnt/usb/a.jpg: No space left on device")
    fail(log, 530, "shop", reason)

    assert [incident["unit"] for incident in log.incidents()] == units


def test_of_many_failures_on_a_full_disk_the_one_with_a_fault_of_its_own_stays_apart(log, monkeypatch):
    monkeypatch.setattr("journal_scan.analysis.why.telling._MOST_FOLLOWERS", 1)
    others = ["mailer", "stock", "thumbs"]
    begin(log, "camera", "shop", *others)
    log.add(500, "camera", "write /mnt/usb/a.jpg: No space left on device")
    fail(log, 510, "shop", "ModuleNotFoundError: No module named 'yaml'")
    for second, name in enumerate(others, 520):
        fail(log, second, name, "FATAL: index is corrupt")

    disk, shop = log.incidents()

    assert (disk["unit"], len(disk["findings"])) == ("camera.service", 4)
    assert (shop["unit"], shop["why"]["class"]) == ("shop.service", "missing-module")


def test_the_instances_of_one_job_do_not_keep_an_earlier_failure_from_being_ranked(log, monkeypatch):
    monkeypatch.setattr("journal_scan.analysis.why.telling.MOST_RANKED", 4)
    jobs = [f"job@{number}" for number in range(6)]
    begin(log, "camera", "shop", *jobs)
    log.add(500, "camera", "write /mnt/usb/a.jpg: No space left on device")
    fail(log, 510, "shop", "ModuleNotFoundError: No module named 'yaml'")
    for second, name in enumerate(jobs, 520):
        fail(log, second, name, "FATAL: index is corrupt")

    assert [incident["unit"] for incident in log.incidents()] == ["camera.service", "shop.service"]
