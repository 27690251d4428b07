package mysql

import (
	"context"
	"database/sql/driver"
	"errors"
	"time"

	gomysql "github.com/go-sql-driver/mysql"

	"github.com/pipelark/pipelark/internal/sqldb"
)

const killInterval = 50 * time.Millisecond

// watch has the server end c once ctx ends. The function that it returns ends
// the watch, and reports whether the work may still be going on.
func (d *database) watch(ctx context.Context, c *conn) (finish func() (abandoned bool)) {
	working, finished := context.WithCancel(context.Background())
	killed := make(chan bool, 1)
	stop := context.AfterFunc(ctx, func() {
		waiting, cancel := context.WithTimeout(working, sqldb.Patience)
		defer cancel()
		killed <- d.kill(waiting, c)
		c.hangUp()
	})
	return func() bool {
		defer finished()
		if stop() {
			return false
		}
		// A KILL closes the socket at once, so only an answer shows that the work is over.
		answered := c.driver.(driver.Validator).IsValid()
		if answered {
			finished()
		}
		return !<-killed && !answered
	}
}

// kill ends the victim's connection, and reports whether it was gone before ctx
// ended. After a mere KILL QUERY, a procedure that was in SLEEP would run on.
func (d *database) kill(ctx context.Context, victim *conn) (gone bool) {
	for ctx.Err() == nil {
		if killer, err := d.dialWithRoom(ctx); err == nil {
			stop := context.AfterFunc(ctx, killer.hangUp)
			// Behind a load balancer, the same id may be someone else's on another server.
			if killer.server == victim.server {
				_, err = killer.exec("KILL " + victim.id)
			}
			stop()
			if _ = killer.Close(); errors.Is(err, &gomysql.MySQLError{Number: errNoSuchConnection}) {
				return true
			}
		}
		select {
		case <-ctx.Done():
		case <-time.After(killInterval):
		}
	}
	return false
}
