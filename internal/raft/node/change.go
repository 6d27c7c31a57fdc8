package node

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// This file has the changes of members that an operator asks for.

var (
	errLeaderless = fault.New(core.ErrUnavailable, "the group has no leader at present, and needs a majority of its nodes to elect one")
	errOutsider   = fault.Invalid("this node is not a member of a group: ask one that is")
)

// A change is an operator's request to add a node or to remove one.
type change struct {
	Remove  bool
	Name    string
	Address string
}

// Add implements core.ClusterLog.
func (n *Node) Add(name, address string) error {
	return n.request(change{Name: name, Address: address})
}

// Remove implements core.ClusterLog.
func (n *Node) Remove(name string) error { return n.request(change{Remove: true, Name: name}) }

// request has the leader make a change.
func (n *Node) request(c change) error {
	leader, known := n.leader()
	if !known && !hasMember(n.members(), n.self.id()) {
		return errOutsider
	}
	if !known || leader.disk == n.self.disk {
		return n.changeMembers(c)
	}
	r, err := n.askOnce(leader.address, question{Change: &c}, 3*n.options.CommitTimeout)
	if err != nil {
		return fmt.Errorf("the leader, %s, did not answer, and may or may not have made the change: %w", leader.name, err)
	}
	if r.Refusal != "" {
		return errors.New(r.Refusal)
	}
	return nil
}

func (n *Node) changeMembers(c change) error {
	n.changing.Lock()
	defer n.changing.Unlock()
	l := n.leading()
	if l == nil {
		return errLeaderless
	}
	// An earlier leader may have raised the level, which a new member must be able to read.
	if !c.Remove && !l.wait(n.ctx, l.ready, n.options.CommitTimeout) {
		return errUnconfirmed
	}
	start := n.add
	if c.Remove {
		start = n.remove
	}
	future, err := start(n.raft.Load(), c)
	if err != nil {
		return err
	}
	// The leadership's context would not do: it ends when a leader has removed itself.
	if err := n.awaitChange(n.ctx, future); err != nil {
		return fmt.Errorf("the change may or may not have been made: %w", err)
	}
	return nil
}

func (n *Node) add(r *raft.Raft, c change) (raft.Future, error) {
	if err := n.options.checkPeer(c.Name, c.Address); err != nil {
		return nil, err
	}
	if len(n.options.Peers) == 1 && c.Name != n.self.name {
		return nil, invalid("the list of %s names no other node, so on an empty directory it would found a second group: "+
			"restart it with %s in --cluster first", n.self.name, c.Name)
	}
	found, err := n.askOnce(c.Address, question{}, askTimeout)
	switch {
	case err != nil:
		return nil, fmt.Errorf("no node answers at %s (%w): start it first, with the group's secret", c.Address, withoutAddresses(err))
	case found.Name != c.Name:
		return nil, invalid("the node at %s is called %s, and not %s", c.Address, found.Name, c.Name)
	}
	if err := found.checkReads(n.db.Level()); err != nil {
		return nil, err
	}
	node := identity{c.Name, found.Disk, c.Address}.server()
	members := n.members()
	if !hasMember(members, node.ID) {
		for _, s := range members {
			if member := identify(s); member.name == c.Name || member.address == c.Address {
				return nil, invalid("the group already has a node %s at %s: remove it first", member.name, member.address)
			}
		}
		if !found.Empty || found.Seeded {
			return nil, invalid("the node %s has data of its own: start it on an empty directory, with the group's nodes in its list", c.Name)
		}
	}
	n.log().Info("adding a node", "node", c.Name, "address", c.Address)
	return r.AddNonvoter(node.ID, node.Address, 0, n.options.CommitTimeout), nil // a member keeps its vote
}

func (n *Node) remove(r *raft.Raft, c change) (raft.Future, error) {
	members := n.members()
	i := slices.IndexFunc(members, func(s raft.Server) bool { return identify(s).name == c.Name })
	if i < 0 {
		return nil, invalid("the group has no node %s", fault.Quote(c.Name))
	}
	isUp := func(s raft.Server) bool {
		_, up := n.contacts.heardFrom(identify(s))
		return up || s.ID == n.self.id()
	}
	if !isMajority(slices.Delete(slices.Clone(members), i, i+1), isUp) {
		return nil, invalid("without %s, no majority of the group would be running", c.Name)
	}
	n.log().Info("removing a node", "node", c.Name)
	return r.RemoveServer(members[i].ID, 0, n.options.CommitTimeout), nil
}
