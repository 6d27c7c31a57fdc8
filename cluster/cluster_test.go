package cluster_test

import (
	"errors"
	"log/slog"
	"testing"

	"github.com/tiebreakdb/tiebreak/cluster"
	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/internal/testing/clustertest"
)

func TestProgramEmbedsACluster(t *testing.T) {
	peers := map[string]string{"a": clustertest.FreeAddress(t), "b": clustertest.FreeAddress(t), "c": clustertest.FreeAddress(t)}
	var dbs []*engine.DB
	for name := range peers {
		db, err := cluster.Open(t.TempDir(), cluster.Config{Node: name, Peers: peers, Logger: slog.New(slog.NewTextHandler(t.Output(), nil))})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			if err := db.Close(); err != nil {
				t.Error(err)
			}
		})
		if dbs = append(dbs, db); len(dbs) > 1 {
			continue
		}
		if _, err := db.Board("arena").Top(1); !errors.Is(err, cluster.ErrUnavailable) {
			t.Errorf("a read before there is a cluster: %v", err)
		}
		if _, err := db.Delete("arena"); !errors.Is(err, engine.ErrReadOnly) {
			t.Errorf("a write before there is a cluster: %v", err)
		}
	}

	clustertest.Eventually(t, func() (err error) {
		for _, db := range dbs {
			var board *engine.Board
			board, err = db.CreateBoard("arena", engine.Definition{By: []engine.Term{engine.Desc("score")}})
			if err == nil {
				_, err = board.Write("ann", engine.Set("score", 1))
				break
			}
		}
		return err
	})
	for _, db := range dbs {
		clustertest.Eventually(t, func() error {
			top, err := db.Board("arena").Top(1)
			if err == nil && (len(top) != 1 || top[0].Member != "ann") {
				return errors.New("the write has not arrived")
			}
			return err
		})
	}
}
