package node

import (
	"cmp"
	"slices"
	"time"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
)

// Cluster implements core.ClusterLog.
func (n *Node) Cluster() core.Cluster {
	own := n.report()
	view := core.Cluster{Self: n.self.member(own, true), Loading: own.Loading, Removed: n.removed.Load(), Lag: own.Lag, Silence: time.Since(n.started)}
	view.Self.Leader = n.leading() != nil
	r := n.raft.Load()
	if r == nil {
		return view
	}
	view.Term = r.CurrentTerm()
	if view.Self.Leader {
		view.Silence = 0
	} else {
		_, view.Behind = n.freshness.lag(own.Applied)
		view.Silence = min(view.Silence, time.Since(r.LastContact()))
	}
	leader, _ := n.leader()
	for _, s := range n.members() {
		if s.ID == n.self.id() {
			view.Self.Voter = s.Suffrage == raft.Voter
			view.Members = append(view.Members, view.Self)
			continue
		}
		member := identify(s)
		m := member.member(n.contacts.heardFrom(member))
		m.Voter, m.Leader = s.Suffrage == raft.Voter, member.disk == leader.disk && !view.Self.Leader
		view.Members = append(view.Members, m)
	}
	slices.SortStableFunc(view.Members, func(a, b core.Member) int { return cmp.Compare(a.Name, b.Name) })
	return view
}

func (i identity) member(last report, up bool) core.Member {
	return core.Member{Name: i.name, Address: i.address, Client: last.Client, Up: up, Loading: last.Loading, Applied: last.Applied, Lag: last.Lag}
}
