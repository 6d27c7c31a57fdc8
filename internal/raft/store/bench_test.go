package store

import (
	"path/filepath"
	"testing"

	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"

	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
)

// BenchmarkAppend stores entries of about a thousand writes each, in a Dir and
// in Raft's usual store. A write waits for two such appends, one after the other.
func BenchmarkAppend(b *testing.B) {
	run := func(b *testing.B, store raft.LogStore) {
		data := make([]byte, 32<<10)
		for index := uint64(1); b.Loop(); index++ {
			must(b, store.StoreLog(&raft.Log{Index: index, Term: 1, Data: data}))
		}
	}
	b.Run("store", func(b *testing.B) {
		d, err := Open(vfs.OS{}, b.TempDir(), "a")
		must(b, err)
		must(b, d.Claim())
		run(b, d)
		must(b, d.Close())
	})
	b.Run("raft-boltdb", func(b *testing.B) {
		store, err := raftboltdb.NewBoltStore(filepath.Join(b.TempDir(), "raft.db"))
		must(b, err)
		run(b, store)
		must(b, store.Close())
	})
}
