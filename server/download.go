package server

import (
	"errors"
	"io"
	"iter"
	"sync/atomic"
)

// A download is a backup or a dump that a client is reading. Each piece is encoded only
// when it is asked for, so the client sets the pace.
type download struct {
	frozen frozenData // nil if there is no download
	next   func() ([]byte, error, bool)
	stop   func()

	// Any goroutine may read these.
	open   atomic.Bool
	pieces atomic.Int64 // asked for, of all downloads on the connection
}

// frozenData is a snapshot, or the reader of one value.
type frozenData interface{ Release() }

// start replaces the download with one whose pieces are the writes of save.
func (d *download) start(frozen frozenData, save func(io.Writer) error) {
	d.end()
	d.frozen = frozen
	d.open.Store(true)
	d.next, d.stop = iter.Pull2(func(yield func([]byte, error) bool) {
		if err := save(pieceWriter(yield)); err != nil && !errors.Is(err, io.ErrClosedPipe) {
			yield(nil, err)
		}
	})
}

func (d *download) end() {
	if d.frozen != nil {
		d.stop()
		d.frozen.Release()
		d.frozen, d.next, d.stop = nil, nil, nil
		d.open.Store(false)
	}
}

// A pieceWriter passes each write to the yield of an iterator.
type pieceWriter func([]byte, error) bool

func (yield pieceWriter) Write(p []byte) (int, error) {
	if !yield(p, nil) {
		return 0, io.ErrClosedPipe
	}
	return len(p), nil
}

// readDownload returns the handler of the subcommand READ of a command.
func readDownload(what, command string) func(*conn, [][]byte) error {
	return func(c *conn, _ [][]byte) error {
		if c.download.frozen == nil {
			return errors.New("no " + what + " is under way on this connection: send " + command + " START")
		}
		piece, err, more := c.download.next()
		if more && err == nil {
			c.Out.Bulk(piece)
			c.download.pieces.Add(1)
			return nil
		}
		c.download.end()
		c.Out.Null()
		return err
	}
}
