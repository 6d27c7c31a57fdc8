package local

import (
	"log/slog"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// BenchmarkCommit has fifty writers for each processor. It shows what gather and
// the pools are for: how many writes share a sync, and that none allocates.
func BenchmarkCommit(b *testing.B) {
	db, options := core.New(core.Options{}), Defaults()
	options.Logger = slog.New(slog.DiscardHandler)
	log, err := Open(b.TempDir(), db, options)
	must(b, err)
	b.ReportAllocs()
	b.SetParallelism(50)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		write := &op.ZAdd{Key: []byte("k"), Pairs: []zset.Pair{{Member: []byte("m")}}}
		for pb.Next() {
			if err := db.Write(0, write); err != nil {
				b.Error(err)
			}
		}
	})
	b.StopTimer()
	b.ReportMetric(float64(b.N)/float64(log.Status().Syncs), "writes/sync")
	must(b, db.Close())
}
