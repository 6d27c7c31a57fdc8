package server

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/db/core"
)

// follow has the server send its clients after each new leader, until stop is called.
func (s *Server) follow(node core.ClusterLog) (stop func()) {
	stopHangingUp := node.OnDeposed(s.hangUp)
	ctx, cancel := context.WithCancel(context.Background())
	var announcer sync.WaitGroup
	announcer.Go(func() { s.announceLeaders(ctx, node) })
	return func() {
		stopHangingUp()
		cancel()
		announcer.Wait()
	}
}

// announceLeaders tells subscribers whenever the address that SENTINEL gives for the
// leader has changed.
func (s *Server) announceLeaders(ctx context.Context, node core.ClusterLog) {
	ticker := time.NewTicker(25 * time.Millisecond)
	defer ticker.Stop()
	var last string // the leader's address, once one has been known
	for {
		cluster := node.Cluster()
		if leader, known := cluster.Leader(); known {
			if last != "" && last != leader.Client {
				s.announceLeader(last, leader.Client)
			}
			last = leader.Client
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// announceLeader publishes what a Sentinel does at the end of a failover: the new
// leader, and that the former one follows it. node-redis listens only for the second.
func (s *Server) announceLeader(former, present string) {
	// Let the other nodes learn it too: a client may ask any of them next, and Lettuce
	// asks only once in five seconds.
	time.Sleep(100 * time.Millisecond)
	spaced := func(address string) string {
		host, port := hostPort(address)
		return fmt.Sprint(host, " ", port)
	}
	s.broker.Publish([]byte("+switch-master"), fmt.Appendf(nil, "%s %s %s", masterName, spaced(former), spaced(present)))
	s.broker.Publish([]byte("+slave"), fmt.Appendf(nil, "slave %s %s @ %s %s", former, spaced(former), masterName, spaced(present)))
}

// hangUp ends the connections that are open, once they have had the replies to
// the commands under way. Their clients took this node for the leader, and must
// look for the new one rather than go on reading here. Those that use the node
// as a Sentinel stay, to hear of the new leader.
func (s *Server) hangUp() {
	const grace = 250 * time.Millisecond
	s.mu.Lock()
	last := s.lastID
	s.mu.Unlock()
	s.hungUp.Store(last)
	old := func() []*conn {
		return slices.DeleteFunc(s.clients(), func(c *conn) bool { return c.client.id > last || c.client.asksSentinel.Load() })
	}
	for _, c := range old() {
		c.socket.Wake()
	}
	for start := time.Now(); len(old()) > 0 && time.Since(start) < grace; {
		time.Sleep(grace / 50)
	}
	for _, c := range old() {
		c.socket.Abort()
	}
}

// mustHangUp reports whether hangUp has been called for this connection.
func (c *conn) mustHangUp() bool {
	return c.client.id <= c.server.hungUp.Load() && !c.client.asksSentinel.Load()
}

// noteSentinel marks a client that uses the node as a Sentinel. One that has other
// subscriptions is not marked: it must follow the publishers to a new leader.
func (c *conn) noteSentinel(cmd *command.Command, args [][]byte) {
	_, clustered := c.server.node()
	if !clustered || !cmd.AsksSentinel(args) || cmd.Channels == command.Unsubscribes {
		return
	}
	noChannels := new(acl.Rules)
	if c.subscriber == nil || c.subscriber.allowed(noChannels) {
		c.client.asksSentinel.Store(true)
	}
}

// leaveSentinel is called before each command of a client that has used the node
// as a Sentinel. It reports whether the command may run: one that turns to the data
// may not if hangUp has spared the connection.
func (c *conn) leaveSentinel(cmd *command.Command, args [][]byte) bool {
	if sentinelTakes(cmd, args) || cmd.ACL&acl.Connection != 0 {
		return true
	}
	c.client.asksSentinel.Store(false) // first, so that either hangUp or the next line sees the other
	return !c.mustHangUp()
}
