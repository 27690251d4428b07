// Package storedproc is the two stored procedure activities, on any database
// that has procedures. As in Azure, they return no rows and no output parameters.
package storedproc

import (
	"context"
	"time"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/connect"
	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/value"
)

// Azure's error code for a procedure that failed.
const codeFailed = "2402"

type call struct {
	activity.Command
	db *connect.Database
}

// Kind is SqlServerStoredProcedure and SqlPoolStoredProcedure.
func Kind(env *activity.Env) activity.Task {
	name := env.Settings.Get("storedProcedureName")
	c := &call{db: env.Database(env.Definition)}
	c.Label, c.Code = "procedure "+name.Redacted().Text(), codeFailed
	c.CompileCall(env, c.db, name, env.Settings.Get("storedProcedureParameters"))
	return c
}

func (c *call) Run(ctx context.Context) (value.Value, error) {
	started := time.Now()
	err := activity.WithSession(ctx, c.db, codeFailed, func(session sqldb.Session) error {
		_, err := c.Command.Run(ctx, session, sqldb.Discard{})
		return err
	})
	return activity.AddBookkeeping(new(value.Builder), started), err
}

func (c *call) Preview() string { return activity.PreviewDatabase(c.db) + c.Command.Preview() }
