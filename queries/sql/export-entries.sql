-- Which entries are in the scope, each with its fields as a list?
-- The view `entries` builds a map for each row, which takes ten times as long.
SELECT l.id, l.ts, l.host, l.boot_id, l.unit, l.identifier, l.pid, l.priority, l.message,
    list_concat(
        s.fields,
        map_entries(l.own_fields::JSON::MAP(VARCHAR, VARCHAR)),
        list_filter([
            struct_pack(key := 'MESSAGE', value := l.message),
            ('__REALTIME_TIMESTAMP', epoch_us(l.ts)::VARCHAR),
            ('__MONOTONIC_TIMESTAMP', l.monotonic::VARCHAR),
            ('__SEQNUM', l.seqnum::VARCHAR),
            ('__CURSOR', printf(
                's=%s;i=%x;b=%s;m=%x;t=%x;x=%x',
                s.seqnum_id, l.seqnum, l.boot_id, l.monotonic, epoch_us(l.ts), l.xor_hash
            ))
        ], lambda field: field.value IS NOT NULL)
    ) AS fields,
    l.monotonic, coalesce(l.part_of, l.id) AS event_id, l.source_id, l.line
FROM stored.lines l
LEFT JOIN (
    SELECT id, map_entries(fields::JSON::MAP(VARCHAR, VARCHAR)) AS fields, fields ->> '__SEQNUM_ID' AS seqnum_id
    FROM stored.field_sets
) s ON s.id = l.field_set
WHERE l.id IN (SELECT id FROM entries)
