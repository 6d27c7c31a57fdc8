package node

import (
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/disk/local"
	"github.com/tiebreakdb/tiebreak/internal/raft/store"
)

// foundingIndex is the index of a group's first snapshot. It is past 1, the one
// entry that Raft would send without looking for the one before.
const foundingIndex = 2

// openDir loads the DB from a node's snapshot or, as the seed of a new group,
// from a single server's files.
func (n *Node) openDir(path string) (err error) {
	if !store.Exists(path) && local.Used(path) {
		report, err := local.Load(path, n.db)
		if err != nil {
			return err
		}
		if err := report.Err(); err != nil {
			return err
		}
		n.seeded = true
	}
	n.dir, err = store.Open(n.options.FS, path, n.options.Name)
	if err != nil {
		return err
	}
	// A seed stays a single server's directory until the group is founded.
	if !n.seeded {
		if err := errors.Join(n.dir.Claim(), restore(n.db, n.dir), n.dropSeed()); err != nil {
			return errors.Join(err, n.dir.Close())
		}
	}
	return nil
}

// dropSeed removes a single server's files, if the group has just been founded
// on them.
func (n *Node) dropSeed() error {
	if status, _ := n.dir.Status(); n.dir.SnapshotIndex() == foundingIndex && status.LogBytes == 0 {
		return local.Remove(n.options.FS, status.Dir)
	}
	return nil
}

// enter starts Raft. A node with no state first asks the others whether there is
// a group, and goes on asking in the background until it knows.
func (n *Node) enter() error {
	if !n.dir.Empty() {
		return n.startRaft()
	}
	obstacle, err := n.tryToEnter()
	if obstacle == "" || err != nil {
		return err
	}
	n.running.Go(func() {
		for told, toldAt := "", (time.Time{}); obstacle != "" && err == nil; obstacle, err = n.tryToEnter() {
			if obstacle != told || time.Since(toldAt) > time.Minute {
				n.log().Info("waiting to form or find the group", "why", obstacle)
				told, toldAt = obstacle, time.Now()
			}
			if !pause(n.ctx, surveyInterval) {
				return
			}
		}
		if err != nil {
			n.log().Error("cannot enter the group", "cause", err)
			n.broken.Store(&err)
		}
	})
	return nil
}

// tryToEnter starts Raft, or says what it waits for. A group is founded only when
// every node on the list says that it has no state, since any one that is silent
// may hold a group's data. The founder is the node with a seed, or the first by name.
func (n *Node) tryToEnter() (obstacle string, err error) {
	names := n.options.names()
	reports, errs := n.askAll(names)
	founder := names[0]
	var members raft.Configuration
	for i, r := range reports {
		name, address := names[i], n.options.Peers[names[i]]
		switch {
		case errs[i] != nil:
			obstacle = fmt.Sprintf("%s at %s does not answer: %v", name, address, describe(errs[i]))
		case r.Name != name:
			obstacle = fmt.Sprintf("the node at %s is called %s, and not %s", address, r.Name, name)
		case n.seeded && name != n.self.name && (r.Seeded || !r.Empty):
			return "", invalid("this directory holds a single server's data, which can only seed a new group, and the node %s has data too: "+
				"start all nodes but one on empty directories", name)
		case !r.Empty:
			n.log().Info("found the group; waiting for its leader, or for 'tiebreak cluster add' if this node is new to it")
			return "", n.startRaft()
		case r.List != n.options.list():
			obstacle = fmt.Sprintf("%s has another list of nodes: %s", name, r.List)
		case r.Seeded:
			founder = name
		}
		members.Servers = append(members.Servers, identity{name, r.Disk, address}.server())
	}
	switch {
	case obstacle != "":
		return obstacle, nil
	case founder != n.self.name:
		return founder + " is about to found it", nil
	}
	if err := n.found(members); err != nil {
		return "", fmt.Errorf("cannot found the group: %w", err)
	}
	n.log().Info("founded the group", "nodes", n.options.list(), "seeded", n.seeded)
	return "", n.startRaft()
}

// found stores the group's beginning: a snapshot of the DB, with the members.
func (n *Node) found(members raft.Configuration) error {
	const term = 0 // before the first election's
	sink, err := n.dir.Create(raft.SnapshotVersionMax, foundingIndex, term, members, foundingIndex, nil)
	if err != nil {
		return err
	}
	snapshot := n.db.Snapshot()
	defer snapshot.Release()
	if err := snapshot.Save(sink); err != nil {
		return errors.Join(err, sink.Cancel())
	}
	if err := sink.Close(); err != nil {
		return err
	}
	return n.dropSeed()
}
