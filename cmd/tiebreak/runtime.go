package main

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/memory"
	"github.com/tiebreakdb/tiebreak/internal/stats"
	"github.com/tiebreakdb/tiebreak/server"
)

// keepHeapSmall tunes the collector for data that is cheap to scan: Go's default
// would let garbage grow as large as the data.
func keepHeapSmall(ctx context.Context, db *core.DB, srv *server.Server) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(25)
	}
	go memory.Reclaim(ctx, func() uint64 { return stats.Of(srv).Latency.Count + db.Tidied() })
}

// addProcessor lets Go run one more goroutine at a time, until undo is called. While
// a build and the collector keep all processors busy, Go looks at the network only
// every 10 ms, and a command can wait several times that. The system's scheduler
// takes turns faster. See BenchmarkWaiting.
func addProcessor() (undo func()) {
	runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1)
	return runtime.SetDefaultGOMAXPROCS
}
