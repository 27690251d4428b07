package postgres

import (
	"context"
	"fmt"
)

// Absent is the error that a database holds no journal.
type Absent struct{ Place string }

func (Absent) Error() string { return "there is none" }

// It counts like the embedded journal's, which had a format before this one.
const formatVersion = 2

// Texts that lists are sorted by compare as bytes, as they do in cursors.
const tables = `
CREATE TABLE definitions (digest bytea PRIMARY KEY, json bytea NOT NULL);
CREATE TABLE events (run bigint, first bigint, next bigint NOT NULL, checksum bigint NOT NULL, json bytea NOT NULL, PRIMARY KEY (run, first));
CREATE TABLE runs (
	key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
	id text COLLATE "C" NOT NULL UNIQUE,
	folded text COLLATE "C" NOT NULL,
	status text COLLATE "C" NOT NULL,
	started bigint NOT NULL,
	ended bigint,
	parent text COLLATE "C" NOT NULL,
	rerun_of text COLLATE "C" NOT NULL,
	group_id text COLLATE "C" NOT NULL,
	invoker text NOT NULL,
	owner text NOT NULL,
	carried smallint NOT NULL,
	cancel smallint NOT NULL DEFAULT 0,
	definitions bytea NOT NULL,
	pipeline text NOT NULL,
	message text NOT NULL DEFAULT '',
	details bytea NOT NULL
);
CREATE INDEX runs_by_start ON runs (started, key);
CREATE INDEX runs_by_status ON runs (status, started, key);
CREATE INDEX runs_by_pipeline ON runs (folded, started, key);
CREATE INDEX runs_by_parent ON runs (parent, started, key);
CREATE INDEX runs_by_end ON runs (coalesce(ended, 9223372036854775807), key);
CREATE INDEX unfinished_runs ON runs (folded, status, started, key) WHERE status IN ('Queued', 'InProgress');
CREATE INDEX runs_by_invoker ON runs (invoker, started, key) WHERE invoker <> 'manual';
CREATE INDEX owned_runs ON runs (owner) WHERE ended IS NULL AND owner <> '';
CREATE INDEX cancelling_runs ON runs (id) WHERE ended IS NULL AND cancel = 1;
CREATE INDEX reruns ON runs (rerun_of) WHERE rerun_of <> '';
CREATE INDEX later_runs ON runs (group_id) WHERE group_id <> id;
CREATE TABLE firings (name text COLLATE "C", time bigint, until bigint, run text COLLATE "C" NOT NULL, tries integer NOT NULL,
	status text COLLATE "C" NOT NULL, ended bigint, pipeline text NOT NULL, message text NOT NULL, PRIMARY KEY (name, time, until));
CREATE INDEX unsuccessful_firings ON firings (name, status, time, until) WHERE status <> 'Succeeded';
CREATE INDEX firings_by_run ON firings (run) WHERE status <> 'Succeeded';
CREATE TABLE switches (name text PRIMARY KEY, started boolean NOT NULL, since bigint NOT NULL);
CREATE TABLE boxes (run text, name text, box bytea NOT NULL, PRIMARY KEY (run, name));
CREATE FUNCTION pipelark_require(matches bigint) RETURNS void LANGUAGE plpgsql AS $function$ BEGIN
	IF matches = 0 THEN RAISE check_violation USING MESSAGE = 'Pipelark gave way to another run or process'; END IF;
END $function$;
CREATE TABLE pipelark_format (version integer NOT NULL);`

const (
	// schemaName is the first of the search path, also before it exists.
	schemaName = `coalesce(nullif((parse_ident(split_part(current_setting('search_path'), ',', 1)))[1], '$user'), current_user)::name`
	isCreated  = `EXISTS (SELECT FROM pg_tables WHERE schemaname = ` + schemaName + ` AND tablename = 'pipelark_format')`
)

// Processes that start at once take turns. A schema that exists needs no right to create one.
const creation = `DO $create$ BEGIN
	PERFORM pg_advisory_xact_lock(hashtextextended('pipelark_format', 0));
	IF ` + isCreated + ` THEN RETURN; END IF;
	IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = ` + schemaName + `) THEN
		EXECUTE 'CREATE SCHEMA ' || quote_ident(` + schemaName + `);
	END IF;` + tables + `
	INSERT INTO pipelark_format VALUES (%d);
END $create$`

func (b *backend) migrate(ctx context.Context, create bool) error {
	var created bool
	if err := b.readers.QueryRowContext(ctx, `SELECT `+isCreated).Scan(&created); err != nil {
		return err
	}
	if !created {
		if !create {
			return Absent{b.place}
		}
		if _, err := b.readers.ExecContext(ctx, fmt.Sprintf(creation, formatVersion)); err != nil {
			return err
		}
	}
	return b.checkFormat(ctx)
}

func (b *backend) checkFormat(ctx context.Context) error {
	var version int
	err := b.readers.QueryRowContext(ctx, `SELECT version FROM pipelark_format`).Scan(&version)
	if version > formatVersion {
		return fmt.Errorf("it has format %d, from a newer Pipelark, and this one reads up to format %d; upgrade, or choose another database with --state",
			version, formatVersion)
	}
	return err
}
