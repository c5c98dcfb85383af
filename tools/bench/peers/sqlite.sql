-- The facts of the ledger's events, normalised: what results share is stored once.

CREATE TABLE runs (
    id         INTEGER PRIMARY KEY,
    key        TEXT NOT NULL UNIQUE,
    revision   TEXT NOT NULL,
    parent     TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    context    TEXT NOT NULL -- JSON: producer, source, subject, machine and provenance
) STRICT;

CREATE TABLE series (
    id            INTEGER PRIMARY KEY,
    name          TEXT NOT NULL,
    parameters    TEXT NOT NULL,
    quantity      TEXT NOT NULL,
    suite         TEXT NOT NULL,
    machine       TEXT NOT NULL,
    unit          TEXT NOT NULL,
    original_unit TEXT NOT NULL,
    direction     TEXT NOT NULL,
    UNIQUE (name, parameters, quantity, suite, machine)
) STRICT;

-- Clustered by its unique key, which so needs no index of its own.
CREATE TABLE results (
    run     INTEGER NOT NULL,
    series  INTEGER NOT NULL,
    value   REAL NOT NULL, -- the median
    status  TEXT NOT NULL,
    samples BLOB NOT NULL, -- little-endian doubles
    PRIMARY KEY (run, series)
) STRICT, WITHOUT ROWID;

CREATE INDEX results_by_series ON results (series, run);

-- Each implementation's newest outcome, replaced as runs finish, so that a board is one range of rows.
CREATE TABLE standings (
    spec           TEXT NOT NULL,
    point          TEXT NOT NULL,
    machine        TEXT NOT NULL,
    implementation TEXT NOT NULL,
    run            TEXT NOT NULL,
    bundle         TEXT NOT NULL,
    passed         INTEGER NOT NULL,
    seeds          INTEGER NOT NULL,
    seconds        REAL NOT NULL,
    low            REAL NOT NULL,
    high           REAL NOT NULL,
    PRIMARY KEY (spec, point, machine, implementation)
) STRICT, WITHOUT ROWID;
