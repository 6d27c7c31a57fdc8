package local

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs/crashfs"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

func (n *node) saved(t *testing.T) []byte {
	t.Helper()
	snapshot := n.db.Snapshot()
	defer snapshot.Release()
	var saved bytes.Buffer
	must(t, snapshot.Save(&saved))
	return saved.Bytes()
}

// Replay applies records in runs, and prefetches for them once a ranking is large.
func TestReplayOfManySmallRecordsAndSomeLarge(t *testing.T) {
	n := start(t, everySecond)
	for i := range 6000 {
		member := fmt.Append(nil, i%5000)
		if i%999 == 0 {
			member = bytes.Repeat(member, 5000)
		}
		must(t, n.db.Write(0, &op.ZAdd{Key: []byte("z"), Pairs: []zset.Pair{{Member: member, Score: float64(i % 77)}}, Flags: zset.Increment}))
	}
	if !bytes.Equal(startFrom(t, n.image(t)).saved(t), n.saved(t)) {
		t.Error("the replay reached another state")
	}
}

func TestStopWithoutASnapshotLosesNothing(t *testing.T) {
	n := start(t, everySecond)
	n.extend(t, 3)
	n.fs.Before(func(call crashfs.Call) error {
		if snapshotSync(call) {
			return errors.New("no space")
		}
		return nil
	})
	if err := n.db.Close(); err == nil || !strings.Contains(err.Error(), "no space; no write is lost") {
		t.Errorf("got %v", err)
	}
	startFrom(t, n.powerCut(t)).expect(t, 3)
}
