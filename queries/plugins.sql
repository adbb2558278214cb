-- Which plugins loaded at each start, and which failed?
SELECT
    e.ts AS started,
    e.host,
    e.pid,
    list_sort(string_split(coalesce(m.fields['plugins'], ''), ', ').list_filter(lambda name: name != '')) AS loaded,
    (
        SELECT coalesce(list_sort(list_distinct(list(f.fields['plugin']))), [])
        FROM findings f JOIN events first_line ON first_line.id = f.first_event
        WHERE starts_with(f.rule, 'plugin-')
          AND first_line.pid IS NOT DISTINCT FROM e.pid
          AND first_line.host IS NOT DISTINCT FROM e.host
          AND first_line.boot_id IS NOT DISTINCT FROM e.boot_id
    ) AS failed
FROM marks m JOIN events e ON e.id = m.event_id
WHERE m.mark = 'plugins-loaded'
ORDER BY e.ts, e.id;
