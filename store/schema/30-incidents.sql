-- A cause and its effects. Every finding is in exactly one incident.
CREATE TABLE incidents (
    id BIGINT NOT NULL,  -- The N of `journal-scan show N`. Stays the same while the incident stands.
    key VARCHAR NOT NULL,  -- Names the incident in any store that holds its lines.
    root BIGINT,  -- The finding that came first and explains the rest. NULL where the cause is not in the log.
    findings BIGINT[] NOT NULL,  -- Its findings, causes before effects.
    links STRUCT("from" BIGINT, "to" BIGINT, basis VARCHAR, inferred BOOLEAN)[] NOT NULL,  -- Which explains which, and why.
    nearby BIGINT[] NOT NULL,  -- Findings close in time with no link to it.
    title VARCHAR NOT NULL,  -- The title of its first finding.
    severity VARCHAR NOT NULL,  -- The gravest among its findings.
    signature VARCHAR NOT NULL,  -- Equal for incidents with the same cause.
    host VARCHAR,  -- The machine.
    unit VARCHAR,  -- The unit of its first finding.
    channels VARCHAR[] NOT NULL,  -- The channels that were hit.
    sessions VARCHAR[] NOT NULL,  -- The conversations that were hit.
    start TIMESTAMPTZ,  -- The time of its first line.
    "end" TIMESTAMPTZ,  -- The time of its last line.
    status VARCHAR NOT NULL,  -- open, recovered or unknown.
    recovered_at TIMESTAMPTZ,  -- When the log showed the recovery.
    length INTERVAL,  -- From its start to its last line, or to the recovery that ended it.
    lead BIGINT,  -- Its first finding: the root, or the first symptom where the root is unknown.
    last_finding BIGINT,  -- Its last effect.
    occurrences BIGINT,  -- How often its first finding's failure struck: once for each turn of a crash loop.
    restarts BIGINT,  -- How often its unit was restarted because of it.
    restart_period INTERVAL  -- The mean time between those restarts.
);

-- A finding's place in its incident.
CREATE TABLE stored.incident_findings (
    finding_id BIGINT NOT NULL,
    incident_id BIGINT NOT NULL,
    position BIGINT NOT NULL,  -- From 0, causes before effects.
    cause_id BIGINT,
    basis VARCHAR,  -- Why it is in the incident. A second cause has a basis and no cause.
    inferred BOOLEAN NOT NULL
);
