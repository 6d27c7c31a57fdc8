package node

import (
	"context"
	"time"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
)

// A leadership is the state that this node keeps for one term in which it leads.
type leadership struct {
	term   uint64
	ctx    context.Context // ends with the leadership
	cancel context.CancelFunc
	ready  chan struct{} // closed once the DB holds all that earlier leaders committed
	writes *committer
	reads  *confirmer
	logged map[string]string // see isNewMessage
}

// isNewMessage reports whether text differs from the last text for that topic, so that a
// repeated task does not log the same line each time. It needs Node.changing.
func (l *leadership) isNewMessage(topic, text string) bool {
	last := l.logged[topic]
	l.logged[topic] = text
	return text != last
}

// followElections begins and ends a leadership at each election. When the node
// leaves the cluster, it stops Raft.
func (n *Node) followElections(r *raft.Raft, leads <-chan bool) {
	check := time.NewTicker(pollInterval)
	defer check.Stop()
	leaderChanges := make(chan raft.Observation, 1)
	r.RegisterObserver(raft.NewObserver(leaderChanges, false, func(o *raft.Observation) bool {
		_, ok := o.Data.(raft.LeaderObservation)
		return ok
	}))
	for {
		select {
		case <-check.C:
			n.stepDownIfStalled()
		case <-leaderChanges:
		case leading := <-leads:
			n.endLeadership()
			if leading {
				n.becomeLeader(r)
			}
		case <-n.ctx.Done():
			stopped := r.Shutdown()
			n.endLeadership()
			_ = stopped.Error() // it only waits
			return
		}
		n.redirectClients()
	}
}

func (n *Node) becomeLeader(r *raft.Raft) {
	l := &leadership{
		term: r.CurrentTerm(), ready: make(chan struct{}), logged: map[string]string{},
		writes: newCommitter(n.options.CommitTimeout), reads: newConfirmer(),
	}
	l.ctx, l.cancel = context.WithCancel(n.ctx)
	n.leadership.Store(l)
	n.running.Go(func() { l.writes.run(l.ctx, func(entry []byte) { r.Apply(entry, 0) }) })
	n.running.Go(func() { l.reads.run(l.ctx, n.self.id(), n.members, func() { r.VerifyLeader() }) })
	n.running.Go(func() {
		// An empty batch is the barrier: it is applied after all that came before.
		for l.writes.commit(context.Background(), new(core.Batch)) != nil {
			if l.ctx.Err() != nil {
				return
			}
		}
		n.db.CheckClock(n.majorityTime(l))
		n.freshness.markCurrent(time.Now())
		close(l.ready)
		n.log().Info("leading the cluster", "term", l.term)
		n.running.Go(func() { n.manageMembers(l, r) })
		// As a follower, the node will count its lag from its last confirmation.
		for sleep(l.ctx, pollInterval) {
			asked := time.Now()
			if l.wait(n.ctx, l.reads.ask(), n.options.CommitTimeout) {
				n.freshness.markCurrent(asked)
			}
		}
	})
}

// stepDownIfStalled gives up the lead if this node's disk hangs. Raft, stuck in the append,
// would go on sending heartbeats, and no other node would ever take over. Without
// them the others elect a leader, and Raft steps down when the disk lets it.
func (n *Node) stepDownIfStalled() {
	l, stalled := n.leading(), n.dir.Stalled()
	if l == nil || stalled < n.options.CommitTimeout || !isMajority(n.members(), func(s raft.Server) bool { return s.ID != n.self.id() }) {
		return
	}
	n.log().Error("the disk does not answer, so this node steps down", "waited", stalled.Round(time.Millisecond))
	n.abandonedTerm.Store(l.term)
	n.endLeadership()
}

// endLeadership ends the leadership, if there is one. Until the clients that knew this node
// as the leader are gone, the leadership stays in place, and refuses their reads.
func (n *Node) endLeadership() {
	l := n.leadership.Load()
	if l == nil {
		return
	}
	l.cancel()
	l.writes.close()
	n.log().Info("no longer leading the cluster", "term", l.term)
	n.redirects.afterLeading()
	n.leadership.Store(nil)
}

// leading returns the leadership, if there is one and it has not ended.
func (n *Node) leading() *leadership {
	if l := n.leadership.Load(); l != nil && l.ctx.Err() == nil {
		return l
	}
	return nil
}

// wait reports whether event came before the leadership or ctx ended, or the timeout passed.
func (l *leadership) wait(ctx context.Context, event <-chan struct{}, timeout time.Duration) bool {
	select {
	case <-event:
		return true
	default:
	}
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	select {
	case <-event:
		return true
	case <-l.ctx.Done():
	case <-ctx.Done():
	case <-timer.C:
	}
	return false
}

// handOver asks the voter that is furthest along to take the lead.
func (n *Node) handOver(r *raft.Raft) {
	var successor *raft.Server
	var furthest uint64
	for _, s := range n.members() {
		last, up := n.contacts.heardFrom(identify(s))
		if up && s.Suffrage == raft.Voter && s.ID != n.self.id() && last.Applied >= furthest {
			successor, furthest = &s, last.Applied
		}
	}
	if successor == nil {
		return
	}
	if err := await(n.ctx, r.LeadershipTransferToServer(successor.ID, successor.Address)); err != nil {
		n.log().Warn("could not hand the lead over, so the others will elect a leader", "cause", err)
	}
}
