// Package node is the core.Log of a DB that is one node of a cluster. It uses
// hashicorp/raft for consensus. This package packs batches into Raft's entries,
// confirms the leader for reads, and manages the list of members.
//
// Raft knows a node by its name and the id of its directory. A node that comes
// back with an empty directory is therefore new to Raft. It neither votes nor counts
// towards a majority until the leader has replaced the old member with it.
package node

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/disk/checkpoint"
	"github.com/tiebreakdb/tiebreak/internal/raft/peer"
	"github.com/tiebreakdb/tiebreak/internal/raft/store"
)

// A Node keeps a DB in step with the others of its cluster.
type Node struct {
	options Options
	self    identity
	db      *core.DB
	dir     *store.Dir
	port    *peer.Port
	started time.Time

	seeded        bool                      // the directory held a single server's data
	raft          atomic.Pointer[raft.Raft] // nil until the node has started a cluster or joined one
	transport     *transport
	leadership    atomic.Pointer[leadership] // nil on a follower
	abandonedTerm atomic.Uint64              // a term in which this node has given up the lead; see stepDownIfStalled
	applied       atomic.Uint64              // the index of the last entry in the DB
	broken        atomic.Pointer[error]      // why the DB can follow the log no further

	halting   sync.Once
	haltCause atomic.Pointer[error] // see halt
	halted    chan struct{}
	removed   atomic.Bool // see checkMembership

	contacts  contacts
	checksums checksums
	redirects redirects
	freshness freshness
	saver     *checkpoint.Saver
	changing  sync.Mutex // one change of the members or the level at a time

	ctx     context.Context // ends when the node leaves
	cancel  context.CancelFunc
	running sync.WaitGroup
}

var (
	_ core.Log         = (*Node)(nil)
	_ core.DiskLog     = (*Node)(nil)
	_ core.ClusterLog  = (*Node)(nil)
	_ core.LevelHolder = (*Node)(nil)
)

// Open loads a directory into db, which is new, and starts db on it. It does not
// wait for the other nodes.
func Open(path string, db *core.DB, options Options) (*Node, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	address := options.Peers[options.Name]
	listener, err := options.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen for other nodes at this one's address: %w", err)
	}
	n := &Node{options: options, db: db, started: time.Now(), halted: make(chan struct{})}
	if err := n.openDir(path); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	n.saver = n.newSaver()
	n.port, err = peer.Open(listener, options.Dial, options.Secret)
	if err != nil {
		return nil, errors.Join(err, listener.Close(), n.dir.Close())
	}
	n.self = identity{options.Name, fmt.Sprintf("%016x", n.dir.ID()), address}
	n.ctx, n.cancel = context.WithCancel(context.Background())
	n.contacts.byAddress, n.checksums.members = map[string]*contact{}, map[raft.ServerID]comparison{}
	n.answerPeers()
	if err := n.join(); err != nil {
		return nil, errors.Join(err, n.stop())
	}
	db.Start(n)
	return n, nil
}

// startRaft is called once, when the DB holds the directory's snapshot.
func (n *Node) startRaft() error {
	leads := make(chan bool)
	config := raft.DefaultConfig()
	config.LocalID = n.self.id()
	config.Logger = newRaftLogger(n.options.Logger)
	config.HeartbeatTimeout = n.options.Timeout
	config.ElectionTimeout = n.options.Timeout
	config.LeaderLeaseTimeout = n.options.Timeout
	config.CommitTimeout = 20 * time.Millisecond // how late a follower learns of the last commit
	config.NotifyCh = leads
	config.ShutdownOnRemove = false
	config.NoSnapshotRestoreOnStart = true
	// The saver decides when to take a snapshot, and the directory what to drop then.
	config.SnapshotThreshold, config.TrailingLogs = math.MaxUint64, math.MaxUint64

	n.markApplied(n.dir.SnapshotIndex(), n.db.Checksum())
	n.transport = newTransport(n, config.Logger)
	n.reportReplay()
	guarded := guardedStore{n.dir, n}
	r, err := raft.NewRaft(config, &fsm{Node: n}, logStore{n.dir, n}, guarded, guarded, n.transport)
	if err != nil {
		return errors.Join(err, n.transport.Close())
	}
	n.raft.Store(r)
	n.running.Go(func() { n.followElections(r, leads) })
	n.running.Go(func() { n.every(pollInterval, n.pollPeers) })
	n.running.Go(func() { n.every(pollInterval, n.checkMembership) })
	n.running.Go(func() { n.every(pollInterval, n.leaveIfFailed) })
	n.running.Go(func() { n.every(n.options.Tick, n.maintainFiles) })
	return nil
}

// every repeats a task until the node leaves the cluster.
func (n *Node) every(interval time.Duration, task func()) {
	for sleep(n.ctx, interval) {
		task()
	}
}

// sleep waits for d, and reports whether ctx is still live.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// await returns a future's error, or that of ctx. Raft never resolves some futures
// when it stops.
func await(ctx context.Context, future raft.Future) error {
	done := make(chan error, 1)
	go func() { done <- future.Error() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (n *Node) log() *slog.Logger { return n.options.Logger }

// Close implements core.Log. A leader first hands over, so that the cluster need
// not wait to notice. Then the node writes a snapshot, unless the newest has it all.
func (n *Node) Close() error {
	err := n.haltErr()
	if r := n.raft.Load(); r != nil && n.failure() == nil {
		if r.State() == raft.Leader {
			n.handOver(r)
		}
		n.saver.Stop()
		if err := n.SaveLast(); err != nil {
			n.log().Warn("stopping without a snapshot; the log has every write", "cause", err)
		}
		err = n.failure()
	}
	return errors.Join(err, n.stop())
}

func (n *Node) stop() error {
	n.leave()
	n.saver.Stop()
	n.running.Wait()
	return n.dir.Close()
}
