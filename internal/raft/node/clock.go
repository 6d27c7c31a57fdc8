package node

import (
	"time"

	"github.com/hashicorp/raft"
)

// majorityTime returns the time that the clocks of a majority have reached, in
// Unix milliseconds. It returns 0 if no majority has told its time within askTimeout.
func (n *Node) majorityTime(l *leadership) int64 {
	deadline := time.Now().Add(askTimeout)
	for {
		reached := reachedByMajority(n.members(), n.timeOf)
		if reached != 0 || time.Now().After(deadline) || !sleep(l.ctx, pollInterval/10) {
			return reached
		}
	}
}

// timeOf returns what a member's clock shows now, or 0 if it does not answer.
func (n *Node) timeOf(s raft.Server) int64 {
	member := identify(s)
	c := n.contacts.at(member.address)
	switch {
	case s.ID != n.self.id() && !c.isUp(member):
		return 0
	case s.ID == n.self.id() || c.Time == 0: // A node of the first release does not tell.
		return max(n.db.Now(), 1)
	}
	return c.Time + time.Since(c.askedAt).Milliseconds()
}
