package core

import (
	"context"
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

// errUnloaded refuses a read between Unload and Restore.
var errUnloaded = fault.New(ErrLoading, "this node is loading a snapshot from the leader")

// A ClusterLog is the Log of one node of a cluster. The interface lets the server
// ask for the node's role, and change the members, without linking Raft.
type ClusterLog interface {
	// AwaitLead waits until a node that has been elected is ready to take writes.
	// It fails on a node that does not lead.
	AwaitLead(ctx context.Context) error
	// Cluster does no I/O.
	Cluster() Cluster
	// Add makes a running node with no data a member, or gives a member a new
	// address. A new member gets its vote later, once it has caught up.
	Add(name, address string) error
	// Remove takes a member out of the cluster.
	Remove(name string) error
	// OnDeposed has hangUp called whenever the node stops leading, and again when it
	// knows the new leader, until stop is called. The node answers no read as a
	// follower before the first of these calls has returned.
	OnDeposed(hangUp func()) (stop func())
	// Halted is closed if the node stops itself, because its data differs from the
	// others' or its log is damaged. It then refuses every command, and Close says why.
	Halted() <-chan struct{}
}

// A Cluster is what one node knows of its cluster at one moment.
type Cluster struct {
	Self    Member
	Members []Member // by name; none until the node has joined
	Term    uint64

	// Loading says that the node has not caught up since it started, or is loading
	// the leader's snapshot, and so refuses reads.
	Loading bool
	// Removed says that the node has learned that it is a member no longer, and so
	// refuses reads.
	Removed bool
	// Lag bounds the age of the data: the node has applied all that the leader
	// had that long ago. It is 0 on the leader, and says nothing while Loading.
	Lag time.Duration
	// Behind counts the entries that the leader had applied when it was last
	// heard, and this node has not.
	Behind uint64
	// Silence is the time since a leader was last heard, or since the start.
	Silence time.Duration
}

// A Member is one node of a cluster.
type Member struct {
	Name    string
	Address string // for other nodes
	Client  string // for clients; empty if the node has never answered
	Voter   bool
	Leader  bool
	Up      bool   // it answered when it was last asked
	Loading bool   // as in Cluster
	Applied uint64 // the index of the last entry that it had applied then
	Lag     time.Duration
}

// Leader returns the member that leads, if one does and clients can be sent to it.
func (c *Cluster) Leader() (Member, bool) {
	if c.Self.Leader {
		return c.Self, true
	}
	for _, m := range c.Members {
		if m.Leader && m.Client != "" {
			return m, true
		}
	}
	return Member{}, false
}

// readySilence is the longest that a ready node may have gone without a leader.
const readySilence = 5 * time.Second

// CheckReady returns why clients should not be sent to the node, or nil.
func (c *Cluster) CheckReady() error {
	switch {
	case c.Removed:
		return errors.New("removed from its cluster")
	case c.Loading:
		return errors.New("loading")
	case c.Silence > readySilence:
		return errors.New("no leader has been heard")
	}
	return nil
}

// Followers returns the other members that clients can be told of.
func (c *Cluster) Followers() (followers []Member) {
	for _, m := range c.Members {
		if !m.Leader && m.Client != "" {
			followers = append(followers, m)
		}
	}
	return followers
}
