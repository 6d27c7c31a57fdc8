package node

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

var errRemoved = fault.New(core.ErrUnavailable, "this node was removed from its cluster, so its data is out of date: ask a member")

// checkMembership notes whether this node has been removed from its cluster.
func (n *Node) checkMembership() {
	removed := n.isRemoved()
	if was := n.removed.Swap(removed); removed && !was {
		n.log().Warn("this node was removed from the cluster, and refuses reads: stop it, and delete its directory")
	}
}

// isRemoved believes the leader's report before this node's own log. Raft tries only
// once to tell a node of its removal, and a removal that did not commit can be undone.
func (n *Node) isRemoved() bool {
	for _, m := range n.memberReports() {
		// A leader that is behind this node has been deposed. The first release lists no members.
		if m.up && m.Leading && m.Applied >= n.applied.Load() && m.Members != nil {
			return !slices.Contains(m.Members, n.self.id())
		}
	}
	// A node that is still catching up may not have come to the entry that added it.
	return n.removed.Load() || n.freshness.loaded.Load() && !hasMember(n.members(), n.self.id())
}
