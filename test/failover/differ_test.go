package failover

import (
	"bytes"
	"strings"
	"testing"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/disk/checkpoint"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
	"github.com/tiebreakdb/tiebreak/internal/raft/store"
	"github.com/tiebreakdb/tiebreak/internal/testing/clustertest"
)

// differingNode gives a stopped node a log that is sound and has another write in
// it than the others' logs. No outcome differs, so only the record can show it.
func (p program) differingNode(t *testing.T) {
	cl := clustertest.Start(t, string(p))
	client, c := cl.SentinelClient(), cl.Nodes[2]
	must(t, clustertest.Retry(t.Context(), client, "SET", "k", "genuine"))
	c.Await("genuine", "GET", "k")
	c.Kill()

	dir, err := store.Open(vfs.OS{}, c.Dir, c.Name, checkpoint.Defaults())
	must(t, err)
	last, err := dir.LastIndex()
	must(t, err)
	var log []*raft.Log
	for index := dir.SnapshotIndex() + 1; index <= last; index++ {
		entry := new(raft.Log)
		must(t, dir.GetLog(index, entry))
		entry.Data = bytes.ReplaceAll(entry.Data, []byte("genuine"), []byte("phantom"))
		log = append(log, entry)
	}
	must(t, dir.StoreLogs(log))
	must(t, dir.Close())

	c.Restart()
	if status := c.Wait(); status != 1 || !strings.Contains(c.Log(), "empty its directory, "+c.Dir) {
		t.Errorf("the node exited with the status %d", status)
	}
	must(t, clustertest.Retry(t.Context(), client, "SET", "later", "1"))
}
