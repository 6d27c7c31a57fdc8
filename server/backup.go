package server

import (
	"io"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/disk/backup"
)

var backupCommands = []command.Command{
	{Name: "lb.backup", Arity: -2, ACL: acl.Board | acl.Read, Summary: "Hands out all the data of one instant, as a backup file.", Subcommands: []command.Command{
		{Name: "start", Arity: 2, Flags: command.Admin | command.NoMulti | command.AnyKey, Summary: "Starts a backup on this connection, in place of any other.", Local: onConn(startBackup)},
		{Name: "read", Arity: 2, Flags: command.Admin | command.NoMulti | command.AnyKey, Summary: "Returns the backup's next piece, or nil at its end.", Local: onConn(readDownload("backup", "LB.BACKUP"))},
	}},
}

func startBackup(c *conn, _ [][]byte) error {
	c.download.end()
	if err := c.server.readers.awaitRoom(c.socket); err != nil {
		return err
	}
	snapshot, err := c.server.db.ReadSnapshot()
	if err != nil {
		return err
	}
	c.download.start(snapshot, func(w io.Writer) error { return backup.Write(w, snapshot.Save) })
	c.Out.OK()
	return nil
}
