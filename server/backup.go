package server

import (
	"errors"
	"io"
	"iter"
	"sync/atomic"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/disk/backup"
)

var backupCommands = []command.Command{
	{Name: "lb.backup", Arity: -2, ACL: acl.Board | acl.Read, Summary: "Hands out all the data of one instant, as a backup file.", Subcommands: []command.Command{
		{Name: "start", Arity: 2, Flags: command.Admin | command.NoMulti | command.AnyKey, Summary: "Starts a backup on this connection, in place of any other.", Local: onConn(startBackup)},
		{Name: "read", Arity: 2, Flags: command.Admin | command.NoMulti | command.AnyKey, Summary: "Returns the backup's next piece, or nil at its end.", Local: onConn(readBackup)},
	}},
}

var errNoBackup = errors.New("no backup is under way on this connection: send LB.BACKUP START")

// A download is a backup that a client is reading. Each piece is encoded only
// when it is asked for, so the client sets the pace.
type download struct {
	snapshot *core.Snapshot // nil if there is no backup
	next     func() ([]byte, error, bool)
	stop     func()

	// Any goroutine may read these.
	open   atomic.Bool
	pieces atomic.Int64 // asked for, of all backups on the connection
}

func (d *download) end() {
	if d.snapshot != nil {
		d.stop()
		d.snapshot.Release()
		d.snapshot, d.next, d.stop = nil, nil, nil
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

func startBackup(c *conn, _ [][]byte) error {
	snapshot, err := c.server.db.Freeze(c.space, func(*state.Space) error { return nil })
	if err != nil {
		return err
	}
	d := &c.download
	d.end()
	d.snapshot = snapshot
	d.open.Store(true)
	d.next, d.stop = iter.Pull2(func(yield func([]byte, error) bool) {
		if err := backup.Write(pieceWriter(yield), snapshot.Save); err != nil && !errors.Is(err, io.ErrClosedPipe) {
			yield(nil, err)
		}
	})
	c.Out.OK()
	return nil
}

func readBackup(c *conn, _ [][]byte) error {
	if c.download.snapshot == nil {
		return errNoBackup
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
