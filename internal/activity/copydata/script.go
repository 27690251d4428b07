package copydata

import (
	"strings"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/connect"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/value"
)

// readScript compiles a preCopyScript, if there is one, without its own BEGINs
// and COMMITs. The copy's transaction serves the same end, and the script's own
// would leave the table emptied if the copy then failed.
func readScript(env *activity.Env, db *connect.Database, text jsontree.Node) *activity.Command {
	script := &activity.Command{Label: "preCopyScript", Code: codeFailed}
	if splitter, ok := splitterOf(db); ok && !text.IsPending() {
		sql, err := splitter.Syntax().WithoutCommits(env.String(text))
		if err != nil {
			script.Refuse(env, text, err)
			return nil
		}
		body := value.String(sql)
		if text.HasSecret() {
			body = body.AsSecret()
		}
		text = text.With(body)
	}
	if strings.TrimSpace(env.String(text)) == "" {
		return nil
	}
	script.Compile(env, db, text, sqldb.Block{})
	return script
}

func splitterOf(db *connect.Database) (splitter sqldb.Splitter, ok bool) {
	if db != nil {
		splitter, ok = db.Dialect.(sqldb.Splitter)
	}
	return splitter, ok
}
