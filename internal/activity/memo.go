package activity

import (
	"reflect"

	"github.com/pipelark/pipelark/internal/connect"
	"github.com/pipelark/pipelark/internal/sqldb"
)

// A shorter block is compiled about as fast as it is looked up.
const worthKeeping = 16 << 10

type compiled struct {
	dialect string
	block   sqldb.Block
	batch   sqldb.Batch
}

// compile keeps an activity's last long block, which is compiled before the run and again for each attempt.
func (e *Env) compile(db *connect.Database, block sqldb.Block) (sqldb.Batch, error) {
	if e.Memo == nil || len(block.Text) < worthKeeping || len(block.Parameters) > 0 {
		return db.Compile(block)
	}
	dialect := db.Info().Name
	if last, ok := e.Memo.Load().(compiled); ok && last.dialect == dialect && reflect.DeepEqual(last.block, block) {
		return last.batch, nil
	}
	batch, err := db.Compile(block)
	if err == nil {
		e.Memo.Store(compiled{dialect, block, batch})
	}
	return batch, err
}
