package node

import (
	"context"
	"time"

	"github.com/hashicorp/raft"
)

// votingLag is the most that a member may lag when it is given its vote.
const votingLag = time.Second

// manageMembers runs while the node leads, and makes the changes of members and of
// the level that need no operator. It changes the members only on reports that are
// newer than its last change.
func (n *Node) manageMembers(l *leadership, r *raft.Raft) {
	for since := time.Now(); sleep(l.ctx, pollInterval); {
		if !n.changing.TryLock() {
			continue
		}
		if future := n.nextChange(l, r, since); future != nil {
			if err := n.awaitChange(l.ctx, future); err != nil && l.ctx.Err() == nil {
				n.log().Warn("could not change the cluster's members", "cause", err)
			}
			since = time.Now()
		}
		n.raiseLevel(l)
		n.changing.Unlock()
	}
}

// awaitChange waits for a change of members. It has a timeout, because other
// changes wait for this one.
func (n *Node) awaitChange(ctx context.Context, future raft.Future) error {
	ctx, cancel := context.WithTimeout(ctx, n.options.CommitTimeout)
	defer cancel()
	return await(ctx, future)
}

// nextChange starts the next step, if one is due, for a node that has come back on
// an empty directory. The node is added without a vote, the member that had its
// name is removed, and the node gets its vote once it has caught up.
func (n *Node) nextChange(l *leadership, r *raft.Raft, since time.Time) raft.Future {
	members := n.members()
	for _, s := range members {
		member := identify(s)
		c := n.contacts.at(member.address)
		if c.down || c.Name != member.name || !c.askedAt.After(since) {
			continue
		}
		present := identity{member.name, c.Disk, member.address}.server()
		switch {
		case present.ID == s.ID:
			if s.Suffrage != raft.Voter && !c.Loading && c.Lag < votingLag {
				n.log().Info("a node has caught up, and gets its vote", "node", member.name)
				return r.AddVoter(s.ID, s.Address, 0, n.options.CommitTimeout)
			}
		case hasMember(members, present.ID):
			return r.RemoveServer(s.ID, 0, n.options.CommitTimeout)
		case c.Empty && !c.Seeded:
			if err := c.checkReads(n.db.Level()); err != nil {
				if l.isNewMessage("node "+member.name, c.Disk) {
					n.log().Error("a node has come back empty, and may not rejoin", "cause", err)
				}
				continue
			}
			n.log().Info("a node has come back empty, and rejoins without a vote", "node", member.name)
			return r.AddNonvoter(present.ID, present.Address, 0, n.options.CommitTimeout)
		}
	}
	return nil
}
