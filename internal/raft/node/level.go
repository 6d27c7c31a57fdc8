package node

import (
	"fmt"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// Raft sends every member the same entries and the same snapshot, so a cluster
// has one level, which all its members must be able to read. The leader raises the
// level once every member reports that it can. From then on, a node of an older
// release is not made a member. Raising and adding both hold Node.changing, so
// that no such node is added between the check and the record.

// checkReads returns an error if the node that sent r cannot read data at a level.
// A report that names no level is from the first release.
func (r *report) checkReads(level wire.Level) error {
	if max(r.Newest, wire.Level1) < level {
		return invalid("the node %s runs an older release, which cannot read storage format %d: upgrade it", r.Name, level)
	}
	return nil
}

// checkRaise returns an error if the node that sent r holds its cluster below the
// newest level.
func (r *report) checkRaise() error {
	if r.KeepFormat {
		return invalid("the node %s runs with --keep-format: restart it without", r.Name)
	}
	return r.checkReads(wire.Newest)
}

// levelHolders says, for each member that holds the level, how it does. A member
// that is down holds it too, because it may come back with an older release.
func (n *Node) levelHolders() (reasons []string) {
	for _, m := range n.memberReports() {
		if !m.up {
			reasons = append(reasons, fmt.Sprintf("the node %s does not answer: start it on this release, or remove it", m.name))
		} else if err := m.checkRaise(); err != nil {
			reasons = append(reasons, err.Error())
		}
	}
	return reasons
}

// WhyLevelHeld implements core.LevelHolder.
func (n *Node) WhyLevelHeld() string {
	if reasons := n.levelHolders(); len(reasons) > 0 {
		return strings.Join(reasons, "; ")
	}
	return "the leader is about to raise it, so try again"
}

// raiseLevel raises the cluster's level, unless it is the newest or a member holds
// it. It needs n.changing, on a leader that has applied all earlier entries.
func (n *Node) raiseLevel(l *leadership) {
	if n.db.Level() == wire.Newest {
		return
	}
	if reasons := n.levelHolders(); len(reasons) > 0 {
		if why := strings.Join(reasons, "; "); l.isNewMessage("level", why) {
			n.log().Info("keeping the older storage format", "format", n.db.Level(), "why", why)
		}
		return
	}
	if err := n.db.RaiseLevel(); err != nil && l.ctx.Err() == nil {
		n.log().Warn("could not raise the storage format", "cause", err)
	}
}

// chooseFirstLevel sets the level at which a new cluster of the reporting nodes
// starts, so that its first client finds the newest if no node holds it. It
// returns an error if a node cannot read the data that seeds the cluster.
func (n *Node) chooseFirstLevel(reports []report) error {
	held := false
	for _, r := range reports {
		if err := r.checkReads(n.db.Level()); err != nil {
			return err
		}
		held = held || r.checkRaise() != nil
	}
	if !held {
		n.db.Apply(&core.Batch{Level: wire.Newest}) // there is no log yet: the first snapshot holds it
	}
	return nil
}

// storeLevel brings the directory up to the DB's level, so that an older release
// refuses to start on it. If that fails, the directory reports the failure.
func (n *Node) storeLevel() {
	if level := n.db.Level(); level > n.dir.Level() && n.dir.RaiseLevel(level) == nil {
		n.log().Info("the directory has a newer storage format, which older releases cannot read", "format", level)
	}
}
