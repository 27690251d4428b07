//go:build unix

package faulttest

import (
	"io"
	"net"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/sqldb/sqltest"
)

// A targetLink lies between the commands and their database.
type targetLink struct {
	*link
	deaf atomic.Bool // the server's replies are lost
}

func (l *lab) linkToTarget() *targetLink {
	target, err := url.Parse(l.target.Config().ConnString())
	l.must(err)
	k, direct := &targetLink{}, target.Host
	k.link = l.linkTo(sqltest.Serve(l, func(client net.Conn) {
		server, err := net.Dial("tcp", direct)
		if err != nil {
			return
		}
		go func() {
			defer server.Close()
			_, _ = io.Copy(server, client)
		}()
		buffer := make([]byte, 32<<10)
		for n, err := server.Read(buffer); err == nil; n, err = server.Read(buffer) {
			if !k.deaf.Load() {
				_, _ = client.Write(buffer[:n])
			}
		}
	}))
	target.Host = k.address
	l.env = append(l.env, "TARGET="+target.String())
	return k
}

// A sequence is not rolled back, so it counts every try. The trigger named
// here runs in the statement or, deferred, in the commit.
const sinkTable = `
CREATE TABLE sink AS SELECT 100 AS id;
CREATE SEQUENCE tries;
CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN PERFORM nextval('tries')` + braked + `; RETURN NULL; END$$;
CREATE CONSTRAINT TRIGGER hold AFTER INSERT ON sink INITIALLY `

func TestAConnectionIsCutAroundACommit(t *testing.T) {
	const before, after = 100, 1 + 2 + 3
	writers := []step{
		script("Script", "''", "DELETE FROM sink; INSERT INTO sink VALUES (1), (2), (3)"),
		activity("Copy", "Copy", `"source": {"type": "DelimitedTextSource", "datasetSettings": %s},
			"sink": {"type": "AzurePostgreSqlSink", "preCopyScript": "DELETE FROM sink", "datasetSettings": %s}`, fileDataset, tableDataset),
	}
	for _, writer := range writers {
		for moment, timing := range map[string]string{"before": "IMMEDIATE", "during": "DEFERRED", "after": "DEFERRED"} {
			t.Run(writer.name+"/"+moment, func(t *testing.T) {
				l := newCommandLab(t)
				l.mapLake()
				l.write("lake/c/f.csv", "id\n1\n2\n3\n")
				l.sql(sinkTable + timing + ` FOR EACH ROW WHEN (NEW.id = 1) EXECUTE FUNCTION hold()`)
				l.pipeline("Write", "", chain(writer, mark("After")))
				link := l.linkToTarget()
				l.brake()
				p := l.launch("run", "Write")
				l.awaitBraked()

				const total = `SELECT coalesce(sum(id), 0) FROM sink`
				if moment == "after" {
					link.deaf.Store(true)
					l.unbrake()
					l.await("the commit", func() bool { return l.count(total) == after })
				}
				link.cut()
				link.deaf.Store(false)
				link.mend() // so that a second try would get through
				p.wantExit(1, "connection")
				l.unbrake()
				l.awaitNoSession()

				// Only a Copy sends its commit by itself, and so knows that there was none.
				certain := writer.name == "Copy" && moment == "before"
				failure := attempt(l.wantLastRun(record.Failed), writer.name).Result.Error
				if unknown := failure.Code == record.OutcomeUnknown; unknown == certain {
					t.Errorf("the error is %s: %s", failure.Code, failure.Message)
				}
				if got := l.count(total); got != before && (certain || got != after) {
					t.Errorf("the sink's rows add up to %d", got)
				}
				l.wantCount(1, `SELECT last_value FROM tries`)
				l.wantCount(0, `SELECT count(*) FROM executed`)
			})
		}
	}
}

// stopDatabase does what the commands would see of a server that shuts down.
func (l *lab) stopDatabase(k *targetLink) {
	k.deaf.Store(true)
	l.sql(`SELECT pg_terminate_backend(pid) ` + otherSessions)
	l.awaitNoSession()
	k.cut()
	k.deaf.Store(false)
	l.unbrake()
}

func TestTheDatabaseRestartsAndARerunGoesOn(t *testing.T) {
	l := newCommandLab(t)
	link := l.linkToTarget()
	p := l.launchBraked(asItIs, "")
	l.stopDatabase(link)
	p.wantExit(1, "check whether it took effect")
	l.launch("rerun", "last").wantExit(1, "cannot connect")
	l.wantEachOnce(1)

	link.mend()
	l.launch("rerun", "last").wantExit(0, "")
	l.wantEachOnce(3)
}

func TestTheDatabaseRestartsAndARetryGoesOn(t *testing.T) {
	l := newCommandLab(t)
	link := l.linkToTarget()
	p := l.launchBraked(asItIs, `"retry": 1000, "retryIntervalInSeconds": 1`)
	l.stopDatabase(link)
	l.await("a retry to be refused", func() bool { return len(l.wantLastRun(record.InProgress).Finished) > 2 })
	link.mend()
	p.wantExit(0, "")
	l.wantEachOnce(3)
}
