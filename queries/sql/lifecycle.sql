-- When did units start, stop and reload, and with which version and plugins?
SELECT mark AS name, event_id, ts, host, unit, manager, fields['version'] AS version, fields['plugins'] AS plugins,
    fields['paths'] AS paths, (SELECT min(first) FROM sources) AS log_begins
FROM marks m WHERE mark IN {{marks}} AND {{condition}}
