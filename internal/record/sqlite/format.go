package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/pipelark/pipelark/internal/record/sqljournal"
)

const formatVersion = 2

// The tables that format 1 had too.
const eventTables = `
CREATE TABLE definitions (digest BLOB PRIMARY KEY, json BLOB NOT NULL);
CREATE TABLE events (run INTEGER NOT NULL, first INTEGER NOT NULL, checksum INTEGER NOT NULL,
	json BLOB NOT NULL, next INTEGER NOT NULL, UNIQUE (run, first));`

const stateTables = `
CREATE TABLE runs (
	key INTEGER PRIMARY KEY,
	id TEXT NOT NULL,
	folded TEXT NOT NULL,
	status TEXT NOT NULL,
	started INTEGER NOT NULL,
	ended INTEGER,
	parent TEXT NOT NULL,
	rerun_of TEXT NOT NULL,
	group_id TEXT NOT NULL,
	invoker TEXT NOT NULL,
	owner TEXT NOT NULL,
	carried INTEGER NOT NULL,
	cancel INTEGER NOT NULL DEFAULT 0,
	definitions BLOB NOT NULL,
	pipeline TEXT NOT NULL,
	message TEXT NOT NULL DEFAULT '',
	details BLOB NOT NULL
);
CREATE UNIQUE INDEX runs_by_id ON runs (id);
CREATE INDEX runs_by_status ON runs (status, started);
CREATE INDEX runs_by_pipeline ON runs (folded, status, started);
CREATE INDEX runs_by_parent ON runs (parent, started);
CREATE INDEX runs_by_end ON runs (coalesce(ended, 9223372036854775807));
CREATE INDEX runs_by_invoker ON runs (invoker, started) WHERE invoker <> 'manual';
CREATE INDEX owned_runs ON runs (owner) WHERE ended IS NULL AND owner <> '';
CREATE INDEX cancelling_runs ON runs (id) WHERE ended IS NULL AND cancel = 1;
CREATE INDEX reruns ON runs (rerun_of) WHERE rerun_of <> '';
CREATE INDEX later_runs ON runs (group_id) WHERE group_id <> id;
CREATE TABLE firings (name TEXT, time INTEGER, until INTEGER, run TEXT NOT NULL, tries INTEGER NOT NULL, status TEXT NOT NULL,
	ended INTEGER, pipeline TEXT NOT NULL, message TEXT NOT NULL, PRIMARY KEY (name, time, until)) WITHOUT ROWID;
CREATE INDEX unsuccessful_firings ON firings (name, status, time, until) WHERE status <> 'Succeeded';
CREATE INDEX firings_by_run ON firings (run) WHERE status <> 'Succeeded';
CREATE TABLE switches (name TEXT PRIMARY KEY, started INTEGER NOT NULL, since INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE boxes (run TEXT, name TEXT, box BLOB NOT NULL, PRIMARY KEY (run, name)) WITHOUT ROWID;`

// Format 1 kept a run's group, trigger and parameters in its first event alone. A run whose
// first event is damaged is still listed, and reading it names the damage.
const fromFormat1 = `
ALTER TABLE events ADD next INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs RENAME TO old_runs;
ALTER TABLE firings RENAME TO old_firings;
DROP INDEX reruns;` + stateTables + `
WITH lines AS (SELECT old_runs.*, CAST(substr(json, 1, instr(json, x'0a')) AS TEXT) AS line FROM old_runs LEFT JOIN events ON run = key AND first = 0),
	starts AS (SELECT *, iif(json_valid(line), line -> 'runStarted', '{}') AS start FROM lines)
INSERT INTO runs SELECT key, id, pipeline, status, started, ended, parent, rerun_of, coalesce(nullif(start ->> 'runGroupId', ''), id),
	coalesce(start ->> '$.invokedBy.name', ''), owner, 0, cancel, definitions, pipeline, message,
	CAST(json_object('invokedBy', start -> 'invokedBy', 'parameters', start -> 'parameters',
		'parentPipelineName', (SELECT pipeline FROM old_runs WHERE id = starts.parent)) AS BLOB)
	FROM starts;
INSERT INTO firings SELECT name, time, until, run,
	1 + (SELECT count(*) FROM runs AS later WHERE later.group_id = runs.group_id AND later.group_id <> later.id AND later.key <= runs.key),
	coalesce(status, pruned_status, 'Interrupted'), ended, coalesce(pipeline, ''), coalesce(message, '')
	FROM old_firings LEFT JOIN runs ON id = run;
DROP TABLE old_runs;
DROP TABLE old_firings;`

func (b *backend) version(ctx context.Context) (version int, err error) {
	if err := b.db.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&version); err != nil {
		return 0, err
	}
	if version > formatVersion {
		return 0, fmt.Errorf("it has format %d, from a newer Pipelark, and this one reads up to format %d; upgrade, or choose another folder with --state",
			version, formatVersion)
	}
	return version, nil
}

func (b *backend) migrate(ctx context.Context) error {
	if version, err := b.version(ctx); version == formatVersion || err != nil {
		return err
	}
	// Changing the journal mode does not wait for other processes, so they take turns.
	lock := b.file("setup")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	version, err := b.version(ctx)
	if version == formatVersion || err != nil {
		return err
	}
	if version == 0 {
		if _, err := b.db.ExecContext(ctx, `PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL`); err != nil {
			return err
		}
	}
	tx, err := b.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails once the transaction is committed
	if version == 0 {
		_, err = tx.ExecContext(ctx, eventTables+stateTables)
	} else {
		err = b.upgradeFormat1(ctx, tx)
	}
	if err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, fmt.Sprintf(`PRAGMA user_version = %d`, formatVersion)); err != nil {
		return err
	}
	return tx.Commit()
}

func (b *backend) upgradeFormat1(ctx context.Context, tx *sql.Tx) error {
	owners, err := column(ctx, tx, `SELECT DISTINCT owner FROM runs WHERE ended IS NULL`)
	if err != nil {
		return err
	}
	gone, err := b.Gone(ctx, owners)
	if err != nil {
		return err
	}
	if len(gone) < len(owners) {
		return errors.New("an older Pipelark has a run in progress there, which an upgrade of the format would stop; try again when it has ended")
	}
	if _, err := tx.ExecContext(ctx, fromFormat1); err != nil {
		return err
	}
	return errors.Join(foldNames(ctx, tx, "folded"), foldNames(ctx, tx, "invoker"))
}

// foldNames does what lower() would, if it knew more than ASCII.
func foldNames(ctx context.Context, tx *sql.Tx, name string) error {
	if _, err := tx.ExecContext(ctx, fmt.Sprintf(`UPDATE runs SET %[1]s = lower(%[1]s)`, name)); err != nil {
		return err
	}
	texts, err := column(ctx, tx, fmt.Sprintf(`SELECT DISTINCT %s FROM runs`, name))
	for _, text := range texts {
		if folded := sqljournal.Fold(text); folded != text && err == nil {
			_, err = tx.ExecContext(ctx, fmt.Sprintf(`UPDATE runs SET %[1]s = ? WHERE %[1]s = ?`, name), folded, text)
		}
	}
	return err
}

func column(ctx context.Context, tx *sql.Tx, query string) (all []string, err error) {
	rows, err := tx.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		all = append(all, "")
		if err := rows.Scan(&all[len(all)-1]); err != nil {
			return nil, err
		}
	}
	return all, rows.Err()
}
