package node

import (
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/raft"
)

// pollInterval is how often a node asks each other member for its report.
const pollInterval = 100 * time.Millisecond

// contacts are what this node has heard from the addresses of the other members.
// Which writes are committed never depends on them.
type contacts struct {
	mu        sync.Mutex
	byAddress map[string]*contact
}

type contact struct {
	report            // the last one
	askedAt time.Time // when that report was asked for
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

// heardFrom returns the last report from a member's address. The member is up if
// the last poll was answered, and by that member's directory.
func (cs *contacts) heardFrom(member identity) (last report, up bool) {
	c := cs.at(member.address)
	return c.report, c.isUp(member)
}

func (c *contact) isUp(member identity) bool { return !c.down && c.Disk == member.disk }

// A memberReport is a member, and what it last said of itself.
type memberReport struct {
	identity
	contact
	up bool // as in heardFrom
}

// memberReports returns the last report of each member. This node's own, if it is
// a member, is of the present moment.
func (n *Node) memberReports() (reports []memberReport) {
	for _, s := range n.members() {
		member := identify(s)
		c := n.contacts.at(member.address)
		if s.ID == n.self.id() {
			c = contact{report: n.report(), askedAt: time.Now()}
		}
		reports = append(reports, memberReport{member, c, c.isUp(member)})
	}
	return reports
}

// members returns the cluster as this node last heard of it.
func (n *Node) members() []raft.Server {
	if r := n.raft.Load(); r != nil {
		return r.GetConfiguration().Configuration().Servers
	}
	return nil
}

func hasMember(members []raft.Server, id raft.ServerID) bool {
	return slices.ContainsFunc(members, func(s raft.Server) bool { return s.ID == id })
}

func (n *Node) leader() (leader identity, known bool) {
	r := n.raft.Load()
	if r == nil {
		return identity{}, false
	}
	address, id := r.LeaderWithID()
	return identify(raft.Server{ID: id, Address: address}), id != ""
}

// pollPeers starts to poll the members that are not polled yet.
func (n *Node) pollPeers() {
	n.contacts.mu.Lock()
	defer n.contacts.mu.Unlock()
	for _, s := range n.members() {
		if member := identify(s); member.name != n.self.name && n.contacts.byAddress[member.address] == nil {
			c := new(contact)
			n.contacts.byAddress[member.address] = c
			n.running.Go(func() { n.poll(member.address, c) })
		}
	}
}

// poll keeps a contact current for as long as a member has its address.
func (n *Node) poll(address string, c *contact) {
	var conn *askConn
	isHere := func(s raft.Server) bool { return identify(s).address == address }
	for live := true; live && slices.ContainsFunc(n.members(), isHere); live = sleep(n.ctx, pollInterval) {
		var r report
		var err error
		askedAt := time.Now()
		if conn == nil {
			conn, err = n.dialAsk(address)
		}
		if err == nil {
			r, err = conn.ask(question{}, askTimeout)
			if err != nil {
				conn.close()
				conn = nil
			}
		}
		if n.ctx.Err() == nil {
			n.notePoll(address, c, r, askedAt, err)
		}
	}
	if conn != nil {
		conn.close()
	}
	n.contacts.mu.Lock()
	defer n.contacts.mu.Unlock()
	delete(n.contacts.byAddress, address)
}

func (n *Node) notePoll(address string, c *contact, r report, askedAt time.Time, err error) {
	n.contacts.mu.Lock()
	wasDown := c.down
	c.down = err != nil
	if err == nil {
		c.report, c.askedAt = r, askedAt
	}
	n.contacts.mu.Unlock()

	switch {
	case err != nil && !wasDown:
		n.log().Warn("a node does not answer", "address", address, "cause", withoutAddresses(err))
	case err == nil && wasDown:
		n.log().Info("a node answers again", "address", address, "node", r.Name)
	}
	if sender := (identity{r.Name, r.Disk, address}); err == nil && hasMember(n.members(), sender.id()) {
		n.actOnReport(sender, r, askedAt)
	}
}

// actOnReport is called with each report that a member sends.
func (n *Node) actOnReport(member identity, r report, askedAt time.Time) {
	n.compareChecksums(member, r.Checksums)
	leader, _ := n.leader()
	if r.Leading && r.Disk == leader.disk && n.freshness.noteLeader(r.Applied, askedAt, n.applied.Load()) {
		n.log().Info("caught up with the leader", "leader", r.Name, "took", time.Since(n.started).Round(time.Millisecond))
	}
}
