package main

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"time"
)

const (
	roundTrip    = 20 * time.Millisecond
	distantTimes = 50
)

// distantWorkloads repeat an activity on a database that is far away. The floor
// is one round trip for each time, so the ratio counts the activity's round trips.
func distantWorkloads() []workload {
	const one = "INSERT INTO events VALUES (1, 'far')"
	step := func(kind string, settings object) object {
		return object{"name": "Step", "type": kind, "linkedServiceName": reference("Db", "LinkedService"), "typeProperties": settings}
	}
	source := tableEnd("Source", "none")
	source["query"] = one + " RETURNING id"
	return []workload{
		distant("Script", script("Step", one)),
		distant("Lookup", step("Lookup", object{"source": source, "datasetSettings": source["datasetSettings"]})),
		distant("procedure", step("SqlServerStoredProcedure", object{"storedProcedureName": "add_event"})),
		distant("Copy", step("Copy", object{"source": tableEnd("Source", "one_event"), "sink": tableEnd("Sink", "events")})),
	}
}

func distant(kind string, step object) workload {
	return workload{
		name: "distant/" + kind, title: fmt.Sprintf("%d %s activities in turn, %s away, against one round trip each", distantTimes, kind, roundTrip),
		setUp: func(l *lab) {
			l.psql("-c", "CREATE OR REPLACE VIEW one_event AS SELECT 1 AS id, 'far'::text AS note",
				"-c", "CREATE OR REPLACE PROCEDURE add_event() LANGUAGE plpgsql AS 'BEGIN INSERT INTO events TABLE one_event; END'")
			l.define("pipeline", "P", object{"activities": []object{{"name": "Each", "type": "ForEach", "typeProperties": object{
				"items": fmt.Sprintf("@range(0, %d)", distantTimes), "isSequential": true, "activities": []object{step},
			}}}})
		},
		reset: emptyEvents, check: expectEvents(distantTimes), floor: allowed(distantTimes * roundTrip),
		pipelark: func(l *lab) sample {
			address, malformed := url.Parse(l.server.URL)
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			if l.err = cmp.Or(l.err, malformed, err); l.err != nil {
				return sample{}
			}
			defer listener.Close()
			go relay(listener, address.Host)
			address.Host = listener.Addr().String()
			return l.run(l.binary, "run", "P", "--db", address.String())
		},
	}
}

// relay passes connections on to a server, as a long line would.
func relay(listener net.Listener, address string) {
	for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
		if server, err := net.Dial("tcp", address); err != nil {
			_ = client.Close()
		} else {
			go delay(server, client)
			go delay(client, server)
		}
	}
}

func delay(to, from net.Conn) {
	type packet struct {
		due  time.Time
		data []byte
	}
	line := make(chan packet, 1000)
	defer close(line)
	go func() {
		defer to.Close()
		for p := range line {
			time.Sleep(time.Until(p.due))
			_, _ = to.Write(p.data) // the reader in the other direction finds a broken connection
		}
	}()
	buffer := make([]byte, 64<<10)
	for n, err := from.Read(buffer); err == nil; n, err = from.Read(buffer) {
		line <- packet{time.Now().Add(roundTrip / 2), append([]byte(nil), buffer[:n]...)}
	}
}
