package node

import (
	"slices"
	"sync"
	"time"
)

// redirects sends away the clients that took this node for the leader. A Sentinel
// client asks for the leader again only when its connection is closed. But the other
// nodes go on naming a former leader until they notice, so a client that asks at once
// comes back. The connections are therefore closed again when the new leader is known.
type redirects struct {
	mu      sync.Mutex
	hangUps []*func()

	// These belong to followElections.
	due      bool // clients may have been sent here since the last hang-up
	hungUpAt time.Time
}

// OnDeposed implements core.ClusterLog.
func (n *Node) OnDeposed(hangUp func()) (stop func()) {
	r := &n.redirects
	r.mu.Lock()
	defer r.mu.Unlock()
	r.hangUps = append(r.hangUps, &hangUp)
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.hangUps = slices.DeleteFunc(r.hangUps, func(f *func()) bool { return f == &hangUp })
	}
}

func (r *redirects) hangUp() {
	r.due, r.hungUpAt = false, time.Now()
	r.mu.Lock()
	hangUps := slices.Clone(r.hangUps)
	r.mu.Unlock()
	for _, hangUp := range hangUps {
		(*hangUp)()
	}
}

// afterLeading closes the connections for the first time.
func (r *redirects) afterLeading() {
	r.hangUp()
	r.due = true
}

// redirectClients closes the connections again, if that is due, once another node
// leads and no member is known to name this one. The members' reports also cover a
// leader that was restarted, and one that was removed and so hears nothing from Raft.
func (n *Node) redirectClients() {
	if n.leadership.Load() != nil {
		return
	}
	leader, known := n.leader()
	replaced := known && leader.name != n.self.name
	for _, m := range n.memberReports() {
		if !m.up || m.name == n.self.name || m.askedAt.Before(n.redirects.hungUpAt) {
			continue
		}
		if m.Leader == n.self.name {
			n.redirects.due = true
			return
		}
		replaced = replaced || m.Leading
	}
	if n.redirects.due && replaced {
		n.redirects.hangUp()
	}
}
