package node

import (
	"io"
	"log/slog"

	"github.com/hashicorp/go-hclog"
)

// newRaftLogger passes Raft's lines on at the debug level. It repeats itself many
// times a second while a node is down, and the node reports what matters itself.
func newRaftLogger(logger *slog.Logger) hclog.Logger {
	intercepted := hclog.NewInterceptLogger(&hclog.LoggerOptions{Output: io.Discard, Level: hclog.Off})
	intercepted.RegisterSink(raftLines{logger})
	return intercepted
}

type raftLines struct{ logger *slog.Logger }

// Accept implements hclog.SinkAdapter.
func (l raftLines) Accept(_ string, _ hclog.Level, message string, args ...any) {
	l.logger.Debug("raft: "+message, args...)
}
