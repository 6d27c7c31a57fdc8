package server

import (
	"errors"
	"fmt"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
)

var adminCommands = []command{
	{name: "time", arity: 1, flags: fast, summary: "Returns the system's time, in seconds and microseconds.", local: systemTime},
	{name: "save", arity: 1, flags: admin | noMulti, summary: "Writes a snapshot, and waits until it is on disk.", local: save},
	{name: "bgsave", arity: -1, flags: admin, syntax: "[SCHEDULE]", summary: "Starts a snapshot.", local: backgroundSave},
	{name: "lastsave", arity: 1, flags: fast, summary: "Returns the Unix time of the newest snapshot.", local: lastSave},
	{
		name: "shutdown", arity: -1, flags: admin | noMulti, local: shutdown,
		syntax: "[NOSAVE|SAVE] [NOW] [FORCE] [ABORT]", summary: "Stops the server.",
	},
	{name: "memory", arity: -2, summary: "Reports the use of memory.", subcommands: []command{
		{
			name: "usage", arity: -3, keys: keyRange{first: 2, last: 2, step: 1}, read: memoryUsage,
			syntax: "key [SAMPLES count]", summary: "Returns the bytes that a key and its value take.",
		},
	}},
	{name: "function", arity: -2, summary: "Functions are not offered.", subcommands: []command{
		{name: "flush", arity: -2, syntax: "[ASYNC|SYNC]", summary: "Does nothing: there are no functions.", local: functionFlush},
	}},
	{name: "script", arity: -2, summary: "Scripts are not offered.", subcommands: []command{
		{name: "flush", arity: -2, syntax: "[ASYNC|SYNC]", summary: "Does nothing: there are no scripts.", local: scriptFlush},
	}},
}

var errMemoryOnly = errors.New("this server keeps its data in memory only, and has nowhere to save it")

func systemTime(c *conn, _ [][]byte) error {
	now := time.Now()
	c.out.Array(2)
	c.out.BulkInt(now.Unix())
	c.out.BulkInt(int64(now.Nanosecond() / 1000))
	return nil
}

func save(c *conn, _ [][]byte) error {
	files, ok := c.server.storage()
	if !ok {
		return errMemoryOnly
	}
	if err := files.Save(); err != nil {
		return err
	}
	c.out.OK()
	return nil
}

func backgroundSave(c *conn, args [][]byte) error {
	if len(args) > 2 || len(args) == 2 && !is(args[1], "schedule") {
		return errSyntax
	}
	files, ok := c.server.storage()
	if !ok {
		return errMemoryOnly
	}
	if err := files.SaveInBackground(); err != nil {
		return err
	}
	c.out.Status("Background saving started")
	return nil
}

// storageStatus returns the status of the DB's files. Without any, the last save
// is the start, as in Redis.
func (s *Server) storageStatus() core.DiskStatus {
	if files, ok := s.storage(); ok {
		return files.Status()
	}
	return core.DiskStatus{LastSave: s.started}
}

func lastSave(c *conn, _ [][]byte) error {
	c.out.Int64(c.server.storageStatus().LastSave.Unix())
	return nil
}

// shutdown makes Serve return. It saves first, so that a failure can be reported
// and the server left running. NOSAVE skips only that: whoever owns the DB still
// closes it, and no acknowledged write is dropped.
func shutdown(c *conn, args [][]byte) error {
	given := map[string]bool{}
	for _, arg := range args[1:] {
		option := keywordAmong(arg, "nosave", "save", "now", "force", "abort")
		if option == "" {
			return errSyntax
		}
		given[option] = true
	}
	files, stored := c.server.storage()
	var err error
	switch {
	case given["save"] && given["nosave"], given["abort"] && len(given) > 1:
		return errSyntax
	case given["abort"]:
		return replyError("ERR No shutdown in progress.")
	case stored && !given["nosave"]:
		err = files.Save()
	case given["save"]:
		err = errMemoryOnly
	}
	if err != nil && !given["force"] {
		c.server.options.Logger.Error("SHUTDOWN could not save; SHUTDOWN FORCE stops the server anyway", "error", err)
		return replyError("ERR Errors trying to SHUTDOWN. Check logs.")
	}
	c.end(errHangUp)
	if err := c.server.stop(); err != nil {
		return fmt.Errorf("close a listener: %w", err)
	}
	return nil
}

func memoryUsage(c *conn, space *state.Space, args [][]byte) error {
	for options := args[3:]; len(options) > 0; options = options[2:] {
		if len(options) < 2 || !is(options[0], "samples") {
			return errSyntax
		}
		if samples, err := parseInt(options[1]); err != nil {
			return err
		} else if samples < 0 {
			return errSyntax
		}
	}
	const keyOverhead = 64 // its row in the space
	if key := space.Find(args[2]); key.Exists() {
		c.out.Int(keyOverhead + len(args[2]) + key.Value().Memory())
	} else {
		c.out.Null()
	}
	return nil
}

func functionFlush(c *conn, args [][]byte) error {
	if len(args) > 3 {
		return errSubcommandSyntax(args)
	}
	if len(args) == 3 && keywordAmong(args[2], "sync", "async") == "" {
		return replyError("ERR FUNCTION FLUSH only supports SYNC|ASYNC option")
	}
	return acknowledge(c, args)
}

func scriptFlush(c *conn, args [][]byte) error {
	if len(args) > 3 || len(args) == 3 && keywordAmong(args[2], "sync", "async") == "" {
		return replyError("ERR SCRIPT FLUSH only support SYNC|ASYNC option")
	}
	return acknowledge(c, args)
}
