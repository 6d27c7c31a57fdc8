package server

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/command"
)

// A client is the part of a connection that other connections may look at, for
// CLIENT LIST and CLIENT KILL. Any goroutine may read it.
type client struct {
	id            int64
	remote, local string
	opened        time.Duration // the server's uptime then
	lastActive    atomic.Int64  // the same
	lastCommand   atomic.Pointer[command.Command]
	asksSentinel  atomic.Bool // it has asked for news of the cluster, and has used no data since

	mu         sync.Mutex
	attributes attributes // written under mu, by the connection's goroutine alone
}

// attributes are what a client has set or chosen.
type attributes struct {
	user, name, library, libraryVersion string

	space              int
	resp3              bool
	multi              bool
	queued, watched    int
	channels, patterns int // subscribed to
}

func (c *client) edit(edit func(*attributes)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	edit(&c.attributes)
}

// readAttributes is for the goroutines of other connections.
func (c *client) readAttributes() attributes {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.attributes
}

func (c *client) subscribed() bool {
	p := c.readAttributes()
	return p.channels+p.patterns > 0
}

func (c *client) noteCommand(cmd *command.Command) {
	if c.lastCommand.Load() != cmd {
		c.lastCommand.Store(cmd)
	}
}

// age returns the seconds since c connected.
func (s *Server) age(c *conn) int64 { return int64((s.uptime() - c.client.opened) / time.Second) }

// describe returns the line of c in CLIENT LIST.
func (s *Server) describe(c *conn) string {
	client := &c.client
	p := client.readAttributes()
	state, queued := "N", -1
	switch {
	case p.multi:
		state, queued = "x", p.queued
	case s.waiters.has(client.id):
		state = "b"
	case client.subscribed():
		state = "P"
	}
	last := "NULL"
	if cmd := client.lastCommand.Load(); cmd != nil {
		last = cmd.FullName
	}
	idle := s.uptime() - time.Duration(client.lastActive.Load())
	return fmt.Sprintf("id=%d addr=%s laddr=%s name=%s age=%d idle=%d flags=%s db=%d sub=%d psub=%d ssub=0 "+
		"multi=%d watch=%d omem=%d cmd=%s user=%s resp=%d lib-name=%s lib-ver=%s\n",
		client.id, client.remote, client.local, p.name, s.age(c), idle/time.Second, state, p.space, p.channels, p.patterns,
		queued, p.watched, c.socket.Unread(), last, p.user, protocolVersion(p.resp3), p.library, p.libraryVersion)
}
