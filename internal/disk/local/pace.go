package local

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

// paced returns save, made to take turns with commands if it has to. Go looks
// at the network only every 10 ms while a goroutine keeps the processor busy,
// and runtime.Gosched does not make it look, so the snapshot must really sleep.
func (l *Log) paced(save func(io.Writer) error) func(io.Writer) error {
	if runtime.GOMAXPROCS(0) > 1 || l.closed.Load() {
		return save
	}
	return func(w io.Writer) error { return save(&pacer{w, time.Now()}) }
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
