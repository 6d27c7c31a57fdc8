package node

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"
)

// surveyInterval is how often a node asks each other member for its report.
const surveyInterval = 100 * time.Millisecond

// contacts are what this node has heard from the addresses of the other members.
// Nothing that is promised of the data rests on them.
type contacts struct {
	mu        sync.Mutex
	byAddress map[string]*contact
}

type contact struct {
	report            // the last one
	askedAt time.Time // for that report
	down    bool      // the last question got no answer
}

func (cs *contacts) at(address string) contact {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if c := cs.byAddress[address]; c != nil {
		return *c
	}
	return contact{}
}

// heardFrom returns the last report from a member's address, and whether it is
// that member's own and of the present.
func (cs *contacts) heardFrom(member identity) (last report, up bool) {
	c := cs.at(member.address)
	return c.report, !c.down && c.Disk == member.disk
}

// members returns the group as this node last heard of it.
func (n *Node) members() []raft.Server {
	if r := n.raft.Load(); r != nil {
		return r.GetConfiguration().Configuration().Servers
	}
	return nil
}

func (n *Node) leader() (leader identity, known bool) {
	r := n.raft.Load()
	if r == nil {
		return identity{}, false
	}
	address, id := r.LeaderWithID()
	return identify(raft.Server{ID: id, Address: address}), id != ""
}

// survey starts to watch the members that are not watched yet.
func (n *Node) survey() {
	n.contacts.mu.Lock()
	defer n.contacts.mu.Unlock()
	for _, s := range n.members() {
		if member := identify(s); member.name != n.self.name && n.contacts.byAddress[member.address] == nil {
			c := new(contact)
			n.contacts.byAddress[member.address] = c
			n.running.Go(func() { n.watch(member.address, c) })
		}
	}
}

// watch keeps a contact current for as long as a member has its address.
func (n *Node) watch(address string, c *contact) {
	var l *line
	isHere := func(s raft.Server) bool { return identify(s).address == address }
	for live := true; live && slices.ContainsFunc(n.members(), isHere); live = pause(n.ctx, surveyInterval) {
		var r report
		var err error
		askedAt := time.Now()
		if l == nil {
			l, err = n.call(address)
		}
		if err == nil {
			r, err = l.ask(question{}, askTimeout)
			if err != nil {
				l.close()
				l = nil
			}
		}
		if n.ctx.Err() == nil {
			n.note(address, c, r, askedAt, err)
		}
	}
	if l != nil {
		l.close()
	}
	n.contacts.mu.Lock()
	defer n.contacts.mu.Unlock()
	delete(n.contacts.byAddress, address)
}

func (n *Node) note(address string, c *contact, r report, askedAt time.Time, err error) {
	n.contacts.mu.Lock()
	wasDown := c.down
	c.down = err != nil
	if err == nil {
		c.report, c.askedAt = r, askedAt
	}
	n.contacts.mu.Unlock()

	switch {
	case err != nil && !wasDown:
		n.log().Warn("a node does not answer", "address", address, "cause", describe(err))
	case err == nil && wasDown:
		n.log().Info("a node answers again", "address", address, "node", r.Name)
	}
	if leader, _ := n.leader(); err == nil && r.Leading && r.Disk == leader.disk {
		if n.freshness.chase(r.Applied, askedAt, n.applied.Load()) {
			n.log().Info("caught up with the leader", "leader", r.Name, "took", time.Since(n.started).Round(time.Millisecond))
		}
	}
}

// freshness measures, on this node's clock alone, how old a follower's data may be.
type freshness struct {
	loaded atomic.Bool // it has caught up once

	mu     sync.Mutex
	asOf   time.Time // the DB has all that the leader had then
	goal   uint64    // the leader had applied this entry at goalAt, and the DB has not; or 0
	goalAt time.Time
	newest uint64 // the last entry that the leader was heard to have applied
}

// chase notes how far the leader was at some time. It reports whether the node
// has just caught up for the first time.
func (f *freshness) chase(leader uint64, at time.Time, applied uint64) (first bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.goal > 0 && applied >= f.goal {
		f.asOf, f.goal = f.goalAt, 0
	}
	f.newest = leader
	if applied >= leader {
		f.asOf, f.goal = at, 0
	} else if f.goal == 0 {
		f.goal, f.goalAt = leader, at
	}
	return !f.asOf.IsZero() && !f.loaded.Swap(true)
}

// reach notes that the DB lacked nothing at some time.
func (f *freshness) reach(at time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.asOf, f.goal = at, 0
	f.loaded.Store(true)
}

func (f *freshness) lag(applied uint64) (age time.Duration, entries uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.asOf.IsZero() {
		age = time.Since(f.asOf)
	}
	return age, max(f.newest, applied) - applied
}
