package checkpoint

import (
	"io"
	"runtime"
	"time"
)

// A snapshot that shares the only processor works and rests in turns this long.
const (
	workTurn = 2 * time.Millisecond
	restTurn = time.Millisecond
)

// Pace wraps the writer that takes a snapshot's bytes, so that on one processor
// the snapshot takes turns with commands. After Stop no command is waiting.
//
// Go looks at the network only every 10 ms while a goroutine keeps the processor
// busy, and runtime.Gosched does not make it look, so the snapshot must really sleep.
func (s *Saver) Pace(w io.Writer) io.Writer {
	if runtime.GOMAXPROCS(0) > 1 || s.stopped.Load() {
		return w
	}
	return &pacer{w, time.Now()}
}

type pacer struct {
	w      io.Writer
	rested time.Time
}

func (p *pacer) Write(b []byte) (int, error) {
	if time.Since(p.rested) >= workTurn {
		time.Sleep(restTurn)
		p.rested = time.Now()
	}
	return p.w.Write(b)
}
