package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"

	"github.com/tiebreakdb/tiebreak/internal/disk/backup"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
	"github.com/tiebreakdb/tiebreak/internal/tool/progress"
	"github.com/tiebreakdb/tiebreak/internal/tool/remote"
)

type backupCommand struct {
	clientFlags
	File string `arg:"" help:"The file to write, or - for standard output."`
}

func (*backupCommand) Help() string {
	return `The file holds all databases as of one instant, and appears only once it is whole and verified. The server goes on serving meanwhile.

Example:

    tiebreak backup monday.backup --server db1:6379 --password-file secret`
}

func (c *backupCommand) Run() error {
	// The finished file is renamed into place, which must not replace a device.
	if info, err := os.Lstat(c.File); c.File != "-" && err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file: name one, or - for standard output", c.File)
	}
	server, err := c.server()
	if err != nil {
		return err
	}
	ctx, stop := interruptible()
	defer stop()
	conn, err := server.Dial(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	context.AfterFunc(ctx, conn.Close)

	if c.File == "-" {
		err = download(conn, os.Stdout)
	} else {
		// Runs that overlap must not write into one file.
		partial := c.File + "." + rand.Text()[:8] + ".partial"
		err = vfs.Publish(vfs.OS{}, partial, c.File, func(file vfs.File) error {
			return download(conn, io.NewOffsetWriter(file, 0))
		})
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		return fmt.Errorf("no backup was made: %w", err)
	}
	return nil
}

// download copies a backup from the server to w, and verifies it on the way.
func download(conn *remote.Conn, w io.Writer) error {
	source := &backupSource{conn: conn}
	if _, err := source.ask("START"); remote.IsUnknownCommand(err) {
		return remote.ErrNotTiebreak
	} else if err != nil {
		return err
	}
	bar := progress.Bytes(os.Stderr, "backing up", -1)
	defer bar.Done()
	state, err := backup.NewReader(io.TeeReader(source, io.MultiWriter(w, bar)))
	if err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, state)
	return err
}

// A backupSource reads the pieces of LB.BACKUP as one stream.
type backupSource struct {
	conn   *remote.Conn
	piece  []byte
	unread []byte // the end of piece
	ended  bool
}

func (s *backupSource) ask(subcommand string) ([]byte, error) {
	if err := s.conn.Send("LB.BACKUP", subcommand); err != nil {
		return nil, err
	}
	return s.conn.ReadValue(s.piece)
}

func (s *backupSource) Read(p []byte) (n int, err error) {
	if len(s.unread) == 0 && !s.ended {
		s.piece, err = s.ask("READ")
		if err != nil {
			return 0, err
		}
		s.unread, s.ended = s.piece, s.piece == nil
	}
	if s.ended {
		return 0, io.EOF
	}
	n = copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}
