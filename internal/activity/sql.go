package activity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/connect"
	"github.com/pipelark/pipelark/internal/dotnet"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/table"
	"github.com/pipelark/pipelark/internal/value"
)

// DefaultSQLTimeout is Azure's time limit for a script block or a query.
const DefaultSQLTimeout = 2 * time.Hour

// A Command is compiled SQL, as Script, Lookup and the stored procedure
// activities send it.
type Command struct {
	Batch   sqldb.Batch
	Label   string        // names it in messages, such as "block 2"
	Timeout time.Duration // none if zero
	Code    string        // of the failure when the database rejects it

	shown []string // the parameters, for a preview
}

// SQL is a block as an activity has read it.
type SQL struct {
	Database *connect.Database
	Node     jsontree.Node // the evaluated text, at its place
	sqldb.Block
}

// Compile compiles the SQL in text, and notes there what the dialect refuses.
// Text with pending parts is kept for a preview and checked no further.
func (c *Command) Compile(env *Env, db *connect.Database, text jsontree.Node, block sqldb.Block) {
	block.Text = env.String(text)
	if strings.TrimSpace(block.Text) == "" && !env.Failed() {
		env.Errorf(text, "missing-setting", "%s has no SQL", c.Label).WithHint("write its SQL in '" + text.Key() + "'")
	}
	if env.SeeSQL != nil && db != nil {
		env.SeeSQL(SQL{db, text, block})
	}
	if c.Batch = sqldb.Uncompiled(block.Text); db == nil || text.IsPending() {
		return
	}
	batch, err := env.compile(db, block)
	if err != nil {
		c.Refuse(env, text, err)
		return
	}
	c.Batch = batch
}

// CompileCall compiles a call of the procedure that name names, with arguments
// as in storedProcedureParameters.
func (c *Command) CompileCall(env *Env, db *connect.Database, name, arguments jsontree.Node) {
	var parameters []sqldb.Parameter
	for argument := range env.Object(arguments) {
		p := sqldb.Parameter{Name: strings.TrimLeft(argument.Key(), "@:")}
		given := argument
		if argument.Kind() == value.KindObject {
			given, p.Type = argument.Get("value"), env.ColumnType(argument.Get("type"), table.Null)
		}
		c.Bind(env, &p, given)
		parameters = append(parameters, p)
	}
	c.CompileBoundCall(env, db, name, env.String(env.Require(name)), parameters)
}

// CompileBoundCall compiles a call with bound arguments, and notes at name what
// the dialect refuses.
func (c *Command) CompileBoundCall(env *Env, db *connect.Database, name jsontree.Node, procedure string, parameters []sqldb.Parameter) {
	if c.Batch = sqldb.Uncompiled("CALL " + procedure); db == nil || name.IsPending() || env.Failed() {
		return
	}
	batch, err := db.Call(procedure, parameters)
	if err != nil {
		c.Refuse(env, name, err)
		return
	}
	c.Batch = batch
}

// Bind gives a parameter its value, and notes one that does not fit its type.
func (c *Command) Bind(env *Env, p *sqldb.Parameter, given jsontree.Node) {
	name := cmp.Or(p.Name, fmt.Sprint(len(c.shown)+1))
	c.shown = append(c.shown, name+" = "+jsontree.Describe(given.Value))
	if given.HasPending() {
		return
	}
	var err error
	if p.Value, err = table.FromValue(given.Value, p.Type); err != nil {
		env.Errorf(given, "type-mismatch", "parameter '%s' of %s is of type %s, and cannot be %s: %v", name, c.Label, p.Type, jsontree.Describe(given.Value), err).
			WithHint("change the value or the type; null stands for NULL")
	}
}

// Refuse notes at a setting why its SQL cannot run.
func (c *Command) Refuse(env *Env, at jsontree.Node, err error) {
	refusal, ok := errors.AsType[*sqldb.Error](err)
	if !ok {
		refusal = &sqldb.Error{Message: err.Error()}
	}
	env.Errorf(at, "invalid-sql", "%s", c.place(refusal)).WithHint(refusal.Hint)
}

// place adds the command and the line to the first line of a message.
func (c *Command) place(e *sqldb.Error) string {
	where := c.Label
	if e.Line > 0 {
		where += fmt.Sprintf(", line %d", e.Line)
	}
	first, _, _ := strings.Cut(e.Message, "\n")
	return first + " (" + where + ")" + e.Message[len(first):]
}

// Run sends the command. A database's error and a timeout become a [*Failure].
func (c *Command) Run(ctx context.Context, session sqldb.Session, to sqldb.Receiver) (sqldb.Outcome, error) {
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, c.Timeout, errCommandTimeout)
		defer cancel()
	}
	outcome, err := session.Run(ctx, c.Batch, to)
	if failure, ok := errors.AsType[*sqldb.Error](err); ok {
		code, message := c.Code, c.place(failure)
		if failure.OutcomeUnknown {
			code = record.OutcomeUnknown
		}
		if failure.Hint != "" {
			message += "\nHINT: " + failure.Hint
		}
		return outcome, &Failure{Code: code, Message: message}
	}
	if errors.Is(err, errCommandTimeout) {
		return outcome, Failf(c.Code, "%s timed out: it ran past its timeout of %s, and was cancelled on the server", c.Label, dotnet.FormatTimeSpan(c.Timeout))
	}
	return outcome, err
}

var errCommandTimeout = errors.New("the command timed out")

// Preview shows the SQL and its parameters.
func (c *Command) Preview() string {
	text := strings.TrimSpace(c.Batch.SQL())
	if len(c.shown) > 0 {
		text += "\n-- with " + strings.Join(c.shown, ", ")
	}
	return text
}

// WithSession does work on a session of its own. Any error that is not yet a
// [*Failure] gets the code.
func WithSession(ctx context.Context, db *connect.Database, code string, work func(sqldb.Session) error) error {
	session, err := db.Connect(ctx)
	if err == nil {
		err = cmp.Or(work(session), session.Close())
	}
	return Coded(ctx, code, err)
}

// Coded gives the code to an error that is not yet a [*Failure], unless ctx has ended.
func Coded(ctx context.Context, code string, err error) error {
	if _, coded := errors.AsType[*Failure](err); err == nil || coded || ctx.Err() != nil {
		return err
	}
	return &Failure{Code: code, Message: err.Error()}
}

// ColumnType reads the name of an interim type.
func (e *Env) ColumnType(n jsontree.Node, fallback table.Type) table.Type {
	if n.Text() == "" || n.IsPending() {
		return fallback
	}
	named, ok := table.TypeNamed(n.Text())
	if !ok {
		e.Choice(n, "", table.ParameterTypes()...)
		return fallback
	}
	return named
}

// PreviewDatabase names where SQL would go.
func PreviewDatabase(db *connect.Database) string {
	return "-- on " + db.Name + " (" + db.Info().Name + ")\n"
}
