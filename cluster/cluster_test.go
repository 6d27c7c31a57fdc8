package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/cluster"
	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/internal/testing/clustertest"
	"github.com/tiebreakdb/tiebreak/persist"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func advertised(name string) string { return "127.0.0.1:" + strconv.Itoa(int(name[0])) }

// awaitLeader returns the node that all nodes name, and that alone says it leads.
func awaitLeader(t *testing.T, nodes map[string]*engine.DB) (leader string) {
	t.Helper()
	clustertest.Eventually(t, func() error {
		leader = ""
		for name, db := range nodes {
			status, err := cluster.Stat(db)
			must(t, err)
			if leader == "" {
				leader = status.Leader
			}
			if nodes[leader] == nil || status != (cluster.Status{Leading: name == leader, Leader: leader, LeaderAdvertise: advertised(leader)}) {
				return fmt.Errorf("%s says %+v", name, status)
			}
		}
		return nil
	})
	return leader
}

func TestProgramEmbedsACluster(t *testing.T) {
	peers := map[string]string{"a": clustertest.FreeAddress(t), "b": clustertest.FreeAddress(t), "c": clustertest.FreeAddress(t)}
	nodes := map[string]*engine.DB{}
	for name := range peers {
		db, err := cluster.Open(t.TempDir(), cluster.Config{Node: name, Peers: peers, Advertise: advertised(name), Logger: slog.New(slog.NewTextHandler(t.Output(), nil))})
		must(t, err)
		t.Cleanup(func() { must(t, db.Close()) })
		nodes[name] = db
		if len(nodes) == 1 {
			checkBeforeThereIsACluster(t, db)
		}
	}

	clustertest.Eventually(t, func() error {
		_, err := nodes[awaitLeader(t, nodes)].CreateBoard("arena", engine.Definition{By: []engine.Term{engine.Desc("score")}})
		return err
	})
	writeImpatiently(t, nodes)
	for _, db := range nodes {
		clustertest.Eventually(t, func() error { return db.Read(checkScores) })
		must(t, persist.Backup(db, io.Discard))
	}

	old := awaitLeader(t, nodes)
	must(t, nodes[old].Close())
	if status, err := cluster.Stat(nodes[old]); status.Leading || err != nil {
		t.Errorf("a closed node says %+v (%v)", status, err)
	}
	delete(nodes, old)
	clustertest.Eventually(t, func() error { return nodes[awaitLeader(t, nodes)].Read(checkScores) })
}

func checkBeforeThereIsACluster(t *testing.T, db *engine.DB) {
	if _, err := db.Board("arena").Top(1); !errors.Is(err, cluster.ErrUnavailable) {
		t.Errorf("a read before there is a cluster: %v", err)
	}
	if _, err := db.Delete("arena"); !errors.Is(err, engine.ErrReadOnly) {
		t.Errorf("a write before there is a cluster: %v", err)
	}
	if status, err := cluster.Stat(db); status != (cluster.Status{}) || err != nil {
		t.Errorf("the status before there is a cluster: %+v (%v)", status, err)
	}
}

const writers, points = 8, 20

// writeImpatiently gives each writer's member its points, one in each write. A write's
// first deadline is too short for any cluster, and doubles until the write succeeds.
func writeImpatiently(t *testing.T, nodes map[string]*engine.DB) {
	var all sync.WaitGroup
	for writer := range writers {
		all.Go(func() {
			for point := range points {
				id, err := engine.ID(fmt.Sprint(writer, "/", point)), errors.New("not tried")
				for timeout := 20 * time.Microsecond; err != nil && timeout < time.Minute; timeout *= 2 {
					err = onLeader(t.Context(), nodes, timeout, func(db *engine.DB) error {
						_, err := db.Board("arena").Write(strconv.Itoa(writer), engine.Add("score", 1), id)
						return err
					})
				}
				if err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	all.Wait()
}

// onLeader calls write on the node that leads. If that fails, it uses up the timeout.
func onLeader(ctx context.Context, nodes map[string]*engine.DB, timeout time.Duration, write func(*engine.DB) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := errors.New("no node leads")
	for _, db := range nodes {
		if status, _ := cluster.Stat(db); status.Leading {
			err = write(db.WithContext(ctx))
			break
		}
	}
	if err != nil {
		<-ctx.Done()
	}
	return err
}

func checkScores(tx *engine.Tx) error {
	exactly := engine.ValueOf(points)
	n, err := tx.Board("arena").Between(exactly, exactly).Count()
	if err == nil && n != writers {
		return fmt.Errorf("%d of %d members have %d points", n, writers, points)
	}
	return err
}

func TestStatRefusesADBThatIsNoNode(t *testing.T) {
	db := engine.New()
	if _, err := cluster.Stat(db); !errors.Is(err, engine.ErrInvalid) {
		t.Errorf("got %v", err)
	}
	must(t, db.Close())
}
