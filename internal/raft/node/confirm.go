package node

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/raft"
)

// A confirmer lets a read run once a majority has accepted this leader in answer
// to messages that were sent after the read arrived. It relies on no clock.
//
// Raft's VerifyLeader serves only to send those messages at once. Its own verdict
// counts members without a vote, and answers to earlier messages, such as the
// ones that a paused leader finds in its sockets when it wakes.
type confirmer struct {
	round atomic.Uint64 // the newest that has begun
	asked chan struct{}
	acked chan struct{}

	mu    sync.Mutex
	next  chan struct{} // closed when the next round succeeds; nil if no read waits for it
	heard map[raft.ServerID]uint64
}

func newConfirmer() *confirmer {
	return &confirmer{asked: make(chan struct{}, 1), acked: make(chan struct{}, 1), heard: map[raft.ServerID]uint64{}}
}

// ask returns a channel that is closed when a round that begins later succeeds.
func (c *confirmer) ask() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.next == nil {
		c.next = make(chan struct{})
		signal(c.asked)
	}
	return c.next
}

// ack notes that a member has accepted a message that was sent during a round.
func (c *confirmer) ack(id raft.ServerID, round uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if round > c.heard[id] {
		c.heard[id] = round
		signal(c.acked)
	}
}

// run holds rounds, one at a time, until ctx ends.
func (c *confirmer) run(ctx context.Context, self raft.ServerID, members func() []raft.Server, sendHeartbeats func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-c.asked:
		}
		c.mu.Lock()
		done, round := c.next, c.round.Add(1)
		c.next, c.heard[self] = nil, round
		c.mu.Unlock()
		sendHeartbeats()
		for !c.hasMajority(members(), round) {
			select {
			case <-ctx.Done():
				return
			case <-c.acked:
			}
		}
		close(done)
	}
}

func (c *confirmer) hasMajority(members []raft.Server, round uint64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return isMajority(members, func(s raft.Server) bool { return c.heard[s.ID] >= round })
}
