-- What else happened within some seconds of a moment?
-- $at: A time, such as '2026-05-10 07:00:01'.
-- $seconds = 10: How far to look on each side.
SELECT id, ts, round(epoch(ts - $at::TIMESTAMPTZ), 3) AS offset_s, coalesce(unit, identifier) AS unit, level, rule, text
FROM around($at, seconds := $seconds)
ORDER BY ts, id;
