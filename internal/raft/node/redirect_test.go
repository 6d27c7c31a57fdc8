package node

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
)

// awaitStepDown waits until a node has stopped leading, and closed its connections for that.
func (n *testNode) awaitStepDown() {
	n.cluster.Helper()
	n.cluster.eventually(func() error {
		if n.leadership.Load() != nil {
			return fmt.Errorf("%s has not stepped down", n.name)
		}
		return nil
	})
}

func (c testClient) expectHangUp() {
	c.tb.Helper()
	if rest := c.Rest(); rest != "" {
		c.tb.Errorf("the client was sent %q", rest)
	}
}

func TestDeposedLeaderClosesItsConnections(t *testing.T) {
	cl, a, b, c := formed(t)
	idle, blocked, elsewhere := a.dial(), a.dial(), c.dial()
	blocked.Send("BZPOPMIN", "queue", "0")
	idle.await("INFO clients", "blocked_clients:1")
	cl.awaitCaughtUp()
	b.elect()
	idle.expectHangUp()
	blocked.expectHangUp()
	elsewhere.await("INFO replication", `leader:b\r`)
	cl.awaitCaughtUp()

	time.Sleep(3 * pollInterval)
	later := a.dial()
	time.Sleep(3 * pollInterval)
	later.expect("ROLE", "slave") // The node does not go on hanging up.
}

func TestEachNodeAnnouncesTheNewLeader(t *testing.T) {
	cl, a, b, _ := formed(t)
	var listeners []testClient
	for _, n := range cl.nodes {
		listener := n.dial()
		listener.do("SUBSCRIBE +switch-master", "PSUBSCRIBE +slave")
		listeners = append(listeners, listener)
	}
	asker, subscriber := a.dial(), a.dial()
	asker.do("SENTINEL masters")
	subscriber.do("SUBSCRIBE news", "SUBSCRIBE +switch-master")
	time.Sleep(pollInterval) // Each node must have seen the first leader.
	b.elect()
	want := strings.ReplaceAll("tiebreak "+a.addr()+" "+b.addr(), ":", " ")
	for _, listener := range listeners {
		if got := listener.Read().Items[2].Text; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if got := listener.Read().Items[3].Text; !strings.HasPrefix(got, "slave "+a.addr()+" ") {
			t.Errorf("the former leader is announced as %q", got)
		}
	}
	subscriber.Rest() // It must follow the publishers.

	// A client that used the old leader as a Sentinel stays, until it turns to the data.
	asker.expect("SENTINEL get-master-addr-by-name tiebreak", b.addr()[len("127.0.0.1:"):])
	asker.Send("GET", "k")
	asker.expectHangUp()
}

// In each case the others still name a node that does not lead, and send a client to it.
func TestFormerLeaderClosesItsConnectionsWhenTheNewOneIsKnown(t *testing.T) {
	misled := func(n *testNode) testClient {
		client := n.dial()
		client.expect("SET k 1", "READONLY")
		return client
	}
	t.Run("cut off", func(t *testing.T) {
		cl := newCluster(t, "a", "b", "c").electing()
		cl.start()
		former := cl.leader()
		cl.isolate(former)
		former.awaitStepDown()
		client := misled(former)
		cl.leader()
		cl.heal()
		client.expectHangUp()
	})
	t.Run("restarted", func(t *testing.T) {
		cl, a, b, _ := formed(t)
		a.crash()
		a.start()
		client := misled(a)
		cl.eventually(func() error {
			if last, _ := a.contacts.heardFrom(b.self); last.Leader != "a" {
				return errors.New("a has not heard that b names it")
			}
			return nil
		})
		time.Sleep(3 * pollInterval)
		b.elect()
		client.expectHangUp()
	})
	t.Run("removed", func(t *testing.T) {
		_, a, b, _ := formed(t)
		b.dial().do("LB.CLUSTER REMOVE a")
		a.awaitStepDown()
		client := misled(a)
		b.elect()
		client.expectHangUp()
	})
}
