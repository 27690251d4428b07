package mysql_test

import (
	"net/url"
	"testing"

	"github.com/pipelark/pipelark/internal/sqldb/mysql"
	"github.com/pipelark/pipelark/internal/sqldb/sqltest"
)

func TestConnectionIsKeptWithoutItsState(t *testing.T) {
	c := openWithTable(t)
	const state = `SELECT CONNECTION_ID(), DATABASE(), @@sql_mode, @@time_zone, @@autocommit, @@collation_connection,
		LAST_INSERT_ID(), IS_FREE_LOCK(DATABASE()), (SELECT COUNT(*) FROM t)`
	fresh := c.Run(state).String()
	c.Run(`SET sql_mode = '', time_zone = '+05:00'; SET NAMES latin1; DO LAST_INSERT_ID(5), GET_LOCK(DATABASE(), 0);
		CREATE TEMPORARY TABLE t (n INT); SET autocommit = 0`)
	c.Run("UPDATE t SET id = id") // which a read-only transaction would refuse
	c.Want(fresh, state)

	name := c.Run("SELECT DATABASE()").String()
	c.Run("USE information_schema")
	c.Want(name, "SELECT DATABASE()")
}

func TestKilledIdleConnectionIsReplaced(t *testing.T) {
	c, other := openWithTable(t), open(t)
	id := c.Run("SELECT CONNECTION_ID()").Sets[0].Rows[0][0].Text()
	other.Run("KILL " + id)
	for other.Run("SELECT COUNT(*) FROM information_schema.processlist WHERE id = "+id).String() != "[0]" {
		t.Log("the connection is still there")
	}
	c.Run("INSERT INTO t VALUES (9)")
}

func TestIdleConnectionsMakeRoomAndRolesDoNotLast(t *testing.T) {
	direct := sqltest.MySQLDatabase(t, mysql.Dialect{})
	admin := sqltest.Open(t, mysql.Dialect{}, direct)
	address, err := url.Parse(direct)
	if err != nil {
		t.Fatal(err)
	}
	user := address.Path[max(1, len(address.Path)-12):]
	admin.Run("CREATE USER u" + user + " WITH MAX_USER_CONNECTIONS 2; CREATE ROLE r" + user + "; GRANT r" + user + " TO u" + user)
	defer admin.Run("DROP USER u" + user + "; DROP ROLE r" + user)
	address.User, address.Path = url.User("u"+user), ""
	for range 4 {
		sqltest.Open(t, mysql.Dialect{}, address.String()).Want("[1]", "SELECT 1")
	}
	c := sqltest.Open(t, mysql.Dialect{}, address.String())
	role := c.Run("SELECT CURRENT_ROLE()").String()
	c.Run("SET ROLE r" + user)
	c.Want(role, "SELECT CURRENT_ROLE()")
}
