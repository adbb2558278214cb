"""Storing each finding's advice as its reader is to see it. Findings in one situation share a row."""

import polars as pl

from ...rules.advice import Situation, names_in_advice
from ...rules.model import CAPTURED_IDS, RuleSet
from ...store.frames import Connection, fetch_frame, insert, registered

_ADVICE = pl.Schema(
    {"id": pl.Int64(), "cause": pl.String(), "symptom": pl.String(), "resolution": pl.String()}
    | {"probes": pl.List(pl.String)}
)
_OWN_IDS = " ".join(f"WHEN '{name}' THEN f.{name}" for name in CAPTURED_IDS)
_SITUATIONS = f"""
    SELECT min(f.id) AS id, list(f.id) AS findings, f.rule, f.variant, f.unit, f.manager, f.resolution,
        list_transform(named.names, lambda name: CASE name {_OWN_IDS} ELSE f.fields[name] END) AS "values"
    FROM stored.findings f JOIN named ON named.rule = f.rule AND named.variant IS NOT DISTINCT FROM f.variant
    GROUP BY ALL ORDER BY min(f.id)
"""


def write_advice(db: Connection, ruleset: RuleSet) -> None:
    """Last of all, since the class of a finding's reason may have left advice in place of its rule's."""
    entries = db.execute("SELECT DISTINCT rule, variant FROM stored.findings").fetchall()
    if not entries:
        return
    names = {(rule, variant): names_in_advice(ruleset, ruleset.rules[rule], variant) for rule, variant in entries}
    schema = pl.Schema({"rule": pl.String(), "variant": pl.String(), "names": pl.List(pl.String)})
    with registered(db, named=pl.DataFrame([(*entry, own) for entry, own in names.items()], schema, orient="row")):
        situations = fetch_frame(db, _SITUATIONS)
    advice = []
    for number, rule, variant, unit, manager, of_class, values in situations.drop("findings").iter_rows():
        entry = ruleset.rules[rule].entry(variant)
        situation = Situation(unit, manager, dict(zip(names[rule, variant], values, strict=True)))
        resolution = (of_class and situation.resolution([of_class])) or situation.resolution(entry.resolutions)
        advice.append((number, entry.cause, entry.symptom, resolution, list(situation.probes(entry.probes))))
    insert(db, "stored.advice", pl.DataFrame(advice, _ADVICE, orient="row"))
    with registered(db, advised=situations.select("id", "findings").explode("findings")):
        db.execute("""
            UPDATE stored.findings f SET advice_id = a.id FROM advised a
            WHERE a.findings = f.id AND advice_id IS DISTINCT FROM a.id
        """)
