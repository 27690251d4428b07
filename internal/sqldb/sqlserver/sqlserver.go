// Package sqlserver is the dialect of SQL Server, Azure SQL, Synapse and Fabric.
//
// A block goes to the server as it was written, cut only at GO. The package
// drives go-mssqldb without database/sql, whose pool would retry statements and
// keep transactions open.
package sqlserver

import "github.com/pipelark/pipelark/internal/sqldb"

// Dialect is T-SQL.
type Dialect struct{}

// Info implements [sqldb.Dialect].
func (Dialect) Info() sqldb.Info {
	return sqldb.Info{
		Name:    "SQL Server",
		Schemes: []string{"sqlserver"},
		LinkedServices: []string{
			"SqlServer", "AzureSqlDatabase", "AzureSqlMI", "AzureSqlDW", "AmazonRdsForSqlServer",
			"Warehouse", "DataWarehouse", "FabricSqlDatabase", "Lakehouse",
			"OnPremisesSqlServer", // of version 1 factories
		},
	}
}

// Syntax implements [sqldb.Splitter].
func (Dialect) Syntax() *sqldb.Syntax { return syntax() }

// TableName implements [sqldb.Dialect].
func (Dialect) TableName(schema, name string) string { return quote(schema, name) }

func quote(parts ...string) string { return sqldb.QuoteName("[]", parts...) }

// syntax reads as one statement either a GO line or all the SQL between two.
func syntax() *sqldb.Syntax {
	return &sqldb.Syntax{Brackets: true, NestedComments: true, WordSigns: "$#", NamedSigns: "@", NestedTransactions: true, ReadStatement: readBatchOrGo}
}
