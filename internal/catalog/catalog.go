// Package catalog lists what is built in. Adding a database, a store or an
// activity takes its own directory and one line here.
package catalog

import (
	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/activity/copydata"
	"github.com/pipelark/pipelark/internal/activity/lookup"
	"github.com/pipelark/pipelark/internal/activity/metadata"
	"github.com/pipelark/pipelark/internal/activity/remove"
	"github.com/pipelark/pipelark/internal/activity/script"
	"github.com/pipelark/pipelark/internal/activity/storedproc"
	"github.com/pipelark/pipelark/internal/activity/usql"
	"github.com/pipelark/pipelark/internal/activity/web"
	"github.com/pipelark/pipelark/internal/filestore"
	"github.com/pipelark/pipelark/internal/filestore/blob"
	"github.com/pipelark/pipelark/internal/filestore/local"
	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/sqldb/mysql"
	"github.com/pipelark/pipelark/internal/sqldb/oracle"
	"github.com/pipelark/pipelark/internal/sqldb/postgres"
	"github.com/pipelark/pipelark/internal/sqldb/snowflake"
	"github.com/pipelark/pipelark/internal/sqldb/sqlite"
	"github.com/pipelark/pipelark/internal/sqldb/sqlserver"
)

// Dialects returns the kinds of database.
func Dialects() []sqldb.Dialect {
	return []sqldb.Dialect{
		postgres.Dialect{},
		sqlserver.Dialect{},
		mysql.Dialect{},
		oracle.Dialect{},
		snowflake.Dialect{},
		sqlite.Dialect{},
	}
}

// Stores returns the kinds of file store.
func Stores() []filestore.Driver {
	return []filestore.Driver{
		local.Driver{},
		blob.Driver{},
	}
}

// Activities returns the activities that do work outside a run, by type.
func Activities() map[string]activity.Kind {
	return map[string]activity.Kind{
		"Script":                   script.Kind,
		"Copy":                     copydata.Kind,
		"DataLakeAnalyticsU-SQL":   usql.Kind,
		"Lookup":                   lookup.Kind,
		"GetMetadata":              metadata.Kind,
		"Validation":               metadata.ValidationKind,
		"Delete":                   remove.Kind,
		"WebActivity":              web.Kind,
		"WebHook":                  web.HookKind,
		"AzureFunctionActivity":    web.FunctionKind,
		"SqlServerStoredProcedure": storedproc.Kind,
		"SqlPoolStoredProcedure":   storedproc.Kind,
	}
}
