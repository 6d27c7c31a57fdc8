package node

import (
	"fmt"
	"sync"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
)

// keptChecksums is for how many entries a node remembers the checksum. That covers
// several polls even at the highest rate of entries, each of which takes an fsync.
const keptChecksums = 1 << 14

// A checkedEntry is an entry of the log, and the DB's checksum after it. Its Index
// is 0 if there is none.
type checkedEntry struct {
	Index    uint64
	Checksum state.Checksum
}

// A checksumReport is what a node tells the others of its checksums.
type checksumReport struct {
	Last checkedEntry
	// Agreed is the last entry at which the node has seen a majority share its checksum.
	Agreed checkedEntry
}

// checksums compares this node's checksums with those that the others report.
//
// A difference never goes away, so any entry will do for a comparison, and equal
// checksums vouch for all earlier entries too. A node halts only if it differs from
// a majority that agrees within itself. If all nodes differ, none can tell that the
// others' data is better than its own, so they all log the difference and go on.
type checksums struct {
	mu      sync.Mutex
	last    checkedEntry
	recent  [keptChecksums]checkedEntry // by index, modulo the length
	members map[raft.ServerID]comparison
}

// A comparison is how this node stands with one other.
type comparison struct {
	waiting checksumReport // of an entry that this node has yet to apply
	agreed  uint64         // the last entry at which the two were seen to be the same
	differs bool
}

func (c *checksums) add(e checkedEntry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.last, c.recent[e.Index%keptChecksums] = e, e
}

// at returns this node's checksum at an entry, if it remembers it. It needs c.mu.
func (c *checksums) at(index uint64) (e checkedEntry, known bool) {
	e = c.recent[index%keptChecksums]
	if index == 0 || e.Index != index {
		return checkedEntry{}, false
	}
	return e, true
}

func (c *checksums) report(self raft.ServerID, members []raft.Server) checksumReport {
	c.mu.Lock()
	defer c.mu.Unlock()
	agreed, _ := c.at(reachedByMajority(members, func(s raft.Server) uint64 {
		if s.ID == self {
			return c.last.Index
		}
		return c.members[s.ID].agreed
	}))
	return checksumReport{c.last, agreed}
}

// compare takes a member's report. It returns the entry at which this node is first
// seen to differ from that member, and one at which it differs from a majority, or 0s.
func (c *checksums) compare(id raft.ServerID, r checksumReport) (fromMember, fromMajority uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	m := c.members[id]
	defer func() { c.members[id] = m }()
	// A node that is always a little behind would never reach the newest report.
	if m.waiting.Last.Index > 0 {
		r, m.waiting = m.waiting, checksumReport{}
	}
	if r.Last.Index > c.last.Index {
		m.waiting = r
		return 0, 0
	}
	switch own, known := c.at(r.Last.Index); {
	case !known:
	case own == r.Last:
		m.agreed, m.differs = own.Index, false
	case !m.differs:
		m.agreed, m.differs, fromMember = 0, true, own.Index
	}
	if own, known := c.at(r.Agreed.Index); known && own != r.Agreed {
		fromMajority = own.Index
	}
	return fromMember, fromMajority
}

// compareChecksums acts on a report from a member.
func (n *Node) compareChecksums(member identity, r checksumReport) {
	fromMember, fromMajority := n.checksums.compare(member.id(), r)
	if fromMember > 0 {
		n.log().Error("this node's data differs from another's; the node that differs from a majority will stop", "node", member.name, "entry", fromMember)
	}
	if fromMajority > 0 {
		n.halt(fmt.Errorf("its data differs from that of a majority of the cluster, by the checksum at entry %d of the log: "+
			"empty its directory, %s, and start it again, and it will fetch the data", fromMajority, n.dir.Status().Dir))
	}
}
