// Package replica is what a replicated log offers beyond committing: the node's
// place in its group, and changes to the group. It lets the server ask for them
// without linking Raft.
package replica

import (
	"errors"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// The kinds of error that only a node returns. Package cluster documents each.
var (
	ErrUnavailable = errors.New("the node cannot answer at present")
	ErrUncertain   = errors.New("the write may or may not have happened")
)

// ErrLoading refuses a read on a node that is Loading.
var ErrLoading = fault.New(ErrUnavailable, "this node has not caught up with a leader since it started")

// Node is implemented by the log of a DB that is replicated.
type Node interface {
	// Group does no I/O.
	Group() Group
	// Add makes a running node with no data a member, or gives a member a new
	// address. A new member gets its vote later, once it has caught up.
	Add(name, address string) error
	// Remove takes a member out of the group.
	Remove(name string) error
	// OnDeposed has hangUp called whenever the node stops leading, until stop is
	// called. The node answers no read as a follower before hangUp has returned.
	OnDeposed(hangUp func()) (stop func())
}

// A Group is what one node knows of its group at one moment.
type Group struct {
	Self    Member
	Members []Member // by name; none until the node has joined
	Term    uint64

	// Loading says that the node has not caught up since it started, and so
	// refuses reads.
	Loading bool
	// Lag bounds the age of the data: the node has applied all that the leader
	// had that long ago. It is 0 on the leader, and says nothing while Loading.
	Lag time.Duration
	// Behind counts the entries that the leader had applied when it was last
	// heard, and this node has not.
	Behind uint64
	// Silence is the time since a leader was last heard, or since the start.
	Silence time.Duration
}

// A Member is one node of a group.
type Member struct {
	Name    string
	Address string // for other nodes
	Client  string // for clients; empty if the node has never answered
	Voter   bool
	Leader  bool
	Up      bool   // it answered when it was last asked
	Loading bool   // as in Group
	Applied uint64 // the index of the last entry that it had applied then
	Lag     time.Duration
}

// Leader returns the member that leads, if one does and clients can be sent to it.
func (g *Group) Leader() (Member, bool) {
	if g.Self.Leader {
		return g.Self, true
	}
	for _, m := range g.Members {
		if m.Leader && m.Client != "" {
			return m, true
		}
	}
	return Member{}, false
}

// Followers returns the other members that clients can be told of.
func (g *Group) Followers() (followers []Member) {
	for _, m := range g.Members {
		if !m.Leader && m.Client != "" {
			followers = append(followers, m)
		}
	}
	return followers
}
