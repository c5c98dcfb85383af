-- The facts of the ledger's events, normalised: what results share is stored once.
-- There are no foreign keys, whose triggers would run for each row of a COPY.

CREATE TABLE runs (
    id         integer PRIMARY KEY,
    key        text NOT NULL UNIQUE,
    revision   text NOT NULL,
    parent     text NOT NULL,
    started_at bigint NOT NULL,
    context    text NOT NULL -- JSON: producer, source, subject, machine and provenance
);

CREATE TABLE series (
    id            integer PRIMARY KEY,
    name          text NOT NULL,
    parameters    text NOT NULL,
    quantity      text NOT NULL,
    suite         text NOT NULL,
    machine       text NOT NULL,
    unit          text NOT NULL,
    original_unit text NOT NULL,
    direction     text NOT NULL,
    UNIQUE (name, parameters, quantity, suite, machine)
);

CREATE TABLE results (
    run     integer NOT NULL,
    series  integer NOT NULL,
    value   float8 NOT NULL, -- the median
    status  text NOT NULL,
    samples bytea NOT NULL,  -- little-endian doubles, which are smaller and quicker than an array
    PRIMARY KEY (run, series)
);

CREATE INDEX results_by_series ON results (series, run);
