package server

import (
	"errors"
	"io"
	"iter"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/disk/backup"
)

var backupCommands = []command{
	{name: "lb.backup", arity: -2, summary: "Hands out all the data of one instant, as a backup file.", subcommands: []command{
		{name: "start", arity: 2, flags: admin | noMulti, summary: "Starts a backup on this connection, in place of any other.", local: startBackup},
		{name: "read", arity: 2, flags: admin | noMulti, summary: "Returns the backup's next piece, or nil at its end.", local: readBackup},
	}},
}

var errNoBackup = errors.New("no backup is under way on this connection: send LB.BACKUP START")

// A download is a backup that a client is reading. Each piece is encoded only
// when it is asked for, so the client sets the pace.
type download struct {
	snapshot *core.Snapshot // nil if there is no backup
	next     func() ([]byte, error, bool)
	stop     func()
}

func (d *download) end() {
	if d.snapshot != nil {
		d.stop()
		d.snapshot.Release()
		*d = download{}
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

func startBackup(c *conn, _ [][]byte) error {
	snapshot, err := c.server.db.Freeze(c.space, func(*state.Space) error { return nil })
	if err != nil {
		return err
	}
	if c.download == nil {
		c.download = new(download)
		c.onClose(c.download.end)
	}
	d := c.download
	d.end()
	d.snapshot = snapshot
	d.next, d.stop = iter.Pull2(func(yield func([]byte, error) bool) {
		if err := backup.Write(pieceWriter(yield), snapshot.Save); err != nil && !errors.Is(err, io.ErrClosedPipe) {
			yield(nil, err)
		}
	})
	c.out.OK()
	return nil
}

func readBackup(c *conn, _ [][]byte) error {
	if c.download == nil || c.download.snapshot == nil {
		return errNoBackup
	}
	piece, err, more := c.download.next()
	if more && err == nil {
		c.out.Bulk(piece)
		return nil
	}
	c.download.end()
	c.out.Null()
	return err
}
