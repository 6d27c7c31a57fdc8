package node

import (
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/disk/local"
	"github.com/tiebreakdb/tiebreak/internal/raft/store"
)

// foundingIndex is the index of a cluster's first snapshot. It is above 1, because
// Raft would send entry 1 to an empty node in place of the snapshot.
const foundingIndex = 2

// openDir loads the DB from a node's snapshot or, as the seed of a new cluster,
// from a single server's files.
func (n *Node) openDir(path string) (err error) {
	if !store.Exists(path) && local.Used(path) {
		report, err := local.Load(path, n.db, n.log())
		if err != nil {
			return err
		}
		if err := report.Err(); err != nil {
			return err
		}
		n.seeded = true
	}
	n.dir, err = store.Open(n.options.FS, path, n.options.Name, n.options.Policy)
	if err != nil {
		return err
	}
	// A seed stays a single server's directory until the cluster is founded.
	if !n.seeded {
		if err := errors.Join(n.dir.Claim(), n.loadSnapshot(), n.dropSeed()); err != nil {
			return errors.Join(err, n.dir.Close())
		}
	}
	return nil
}

// dropSeed removes a single server's files, if the cluster has just been founded
// on them.
func (n *Node) dropSeed() error {
	if status := n.dir.Status(); n.dir.SnapshotIndex() == foundingIndex && status.LogBytes == 0 {
		return local.Remove(n.options.FS, status.Dir)
	}
	return nil
}

// join starts Raft. A node with no state first asks the others whether there is
// a cluster, and goes on asking in the background until it knows.
func (n *Node) join() error {
	if !n.dir.Empty() {
		return n.startRaft()
	}
	waitingFor, err := n.tryToJoin()
	if waitingFor == "" || err != nil {
		return err
	}
	n.running.Go(func() {
		for told, toldAt := "", (time.Time{}); waitingFor != "" && err == nil; waitingFor, err = n.tryToJoin() {
			if waitingFor != told || time.Since(toldAt) > time.Minute {
				n.log().Info("waiting to form or find the cluster", "why", waitingFor)
				told, toldAt = waitingFor, time.Now()
			}
			if !sleep(n.ctx, pollInterval) {
				return
			}
		}
		if err != nil {
			n.log().Error("cannot join the cluster", "cause", err)
			n.broken.Store(&err)
		}
	})
	return nil
}

// tryToJoin starts Raft, or says what it waits for. A cluster is founded only when
// every node on the list says that it has no state, since any one that is silent
// may hold a cluster's data. The founder is the node with a seed, or the first by name.
func (n *Node) tryToJoin() (waitingFor string, err error) {
	names := n.options.names()
	reports, errs := n.askAll(names)
	founder := names[0]
	var members raft.Configuration
	for i, r := range reports {
		name, address := names[i], n.options.Peers[names[i]]
		switch {
		case errs[i] != nil:
			waitingFor = fmt.Sprintf("%s at %s does not answer: %v", name, address, withoutAddresses(errs[i]))
		case r.Name != name:
			waitingFor = fmt.Sprintf("the node at %s is called %s, and not %s", address, r.Name, name)
		case n.seeded && name != n.self.name && (r.Seeded || !r.Empty):
			return "", invalid("this directory holds a single server's data, which can only seed a new group, and the node %s has data too: "+
				"start all nodes but one on empty directories", name)
		case !r.Empty:
			n.log().Info("found the cluster; waiting for its leader, or for 'tiebreak cluster add' if this node is new to it")
			return "", n.startRaft()
		case r.List != n.options.list():
			waitingFor = fmt.Sprintf("%s has another list of nodes: %s", name, r.List)
		case r.Seeded:
			founder = name
		}
		members.Servers = append(members.Servers, identity{name, r.Disk, address}.server())
	}
	switch {
	case waitingFor != "":
		return waitingFor, nil
	case founder != n.self.name:
		return founder + " is about to found it", nil
	}
	if err := n.chooseFirstLevel(reports); err != nil {
		return err.Error(), nil
	}
	if err := n.bootstrap(members); err != nil {
		return "", fmt.Errorf("cannot found the group: %w", err)
	}
	n.log().Info("founded the cluster", "nodes", n.options.list(), "seeded", n.seeded)
	return "", n.startRaft()
}

// bootstrap stores the cluster's first state: a snapshot of the DB, with the members.
func (n *Node) bootstrap(members raft.Configuration) error {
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
