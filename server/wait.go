package server

import (
	"errors"
	"math"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
)

var waitCommands = []command.Command{{
	Name: "wait", Arity: 3, ACL: acl.Blocking | acl.Connection, Local: onConn(wait),
	Syntax: "followers milliseconds", Summary: "Waits until that many followers have applied the writes so far.",
}}

// A followerWait is what a client that has sent WAIT is blocked on.
type followerWait struct {
	followers int64
	index     uint64 // of the entry that they must have applied
	recheck   *time.Timer
}

// recheckFollowers is how often a waiting client looks at what the leader has heard from its followers.
const recheckFollowers = 10 * time.Millisecond

func wait(c *conn, args [][]byte) error {
	cluster := c.server.cluster()
	if !cluster.Self.Leader {
		return command.Error("ERR WAIT cannot be used with replica instances. " +
			"Please also note that since Redis 4.0 if a replica is configured to be writable (which is not the default) " +
			"writes to replicas are just local and are not propagated.")
	}
	followers, err := command.ParseInt(args[1])
	if err != nil {
		return err
	}
	millis, err := command.ParseInt(args[2])
	switch {
	case err != nil:
		return command.Error("ERR timeout is not an integer or out of range")
	case millis < 0:
		return command.Error("ERR timeout is negative")
	case millis > math.MaxInt64-time.Now().UnixMilli():
		return command.Error("ERR timeout is out of range")
	}
	w := &followerWait{followers: followers, index: cluster.Self.Applied}
	if n := c.server.followersAt(w.index); n >= followers || c.tx.running {
		c.Out.Int64(n)
		return nil
	}
	w.recheck = time.AfterFunc(recheckFollowers, c.socket.Wake)
	c.startWaiting(&waiter{conn: c, followers: w}, time.Duration(min(millis, math.MaxInt64/int64(time.Millisecond)))*time.Millisecond)
	return nil
}

// followersAt counts the followers that are known to have applied an entry.
func (s *Server) followersAt(index uint64) (n int64) {
	cluster := s.cluster()
	for _, m := range cluster.Followers() {
		if m.Up && m.Applied >= index {
			n++
		}
	}
	return n
}

// resumeWait answers WAIT if enough followers have caught up, or if it was interrupted.
func (c *conn) resumeWait(w *followerWait, interrupted error) {
	_, clustered := c.server.node()
	switch n := c.server.followersAt(w.index); {
	case n >= w.followers || errors.Is(interrupted, errTimedOut):
		c.Out.Int64(n)
	case interrupted != nil:
		c.fail(interrupted)
	case clustered:
		w.recheck.Reset(recheckFollowers)
	}
}
