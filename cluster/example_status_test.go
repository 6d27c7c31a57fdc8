package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"net"
	"os"
	"time"

	"github.com/tiebreakdb/tiebreak/cluster"
	"github.com/tiebreakdb/tiebreak/engine"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// openAlone stands in for a real node: it starts a cluster of one, on a free port.
func openAlone() (db *engine.DB, closeAll func()) {
	dir, err := os.MkdirTemp("", "tiebreak")
	check(err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	check(listener.Close())
	db, err = cluster.Open(dir, cluster.Config{Node: "a", Peers: map[string]string{"a": listener.Addr().String()}, Logger: slog.New(slog.DiscardHandler)})
	check(err)
	return db, func() { check(errors.Join(db.Close(), os.RemoveAll(dir))) }
}

// A job waits until its node leads, and gives the cluster ten seconds for its write.
func ExampleStat() {
	db, closeAll := openAlone()
	defer closeAll()

	for {
		status, err := cluster.Stat(db)
		check(err)
		if status.Leading {
			fmt.Println(status.Leader, "leads")
			break
		}
		time.Sleep(50 * time.Millisecond)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	fmt.Println(db.WithContext(ctx).SortedSet("likes").Increment("ann", 1))
	// Output:
	// a leads
	// 1 <nil>
}
