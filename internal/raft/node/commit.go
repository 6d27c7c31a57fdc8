package node

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

const (
	// fullEntry is the size at which a proposal takes no further batch.
	fullEntry = 1 << 20
	// maxEntry leaves room under the limit of a segment's record.
	maxEntry = 1 << 30
	// slowestRate, in bytes a second, adds to the timeout for a large entry.
	slowestRate = 4 << 20
)

// errUncertain is not of the read-only kind, because clients send a write again
// after READONLY.
var (
	errTooLarge  = fault.Invalid("a transaction or batch must be under 1 GiB")
	errNotSent   = fault.New(core.ErrUnavailable, "the write was not made: a majority of the group is not storing writes")
	errUncertain = fault.New(core.ErrUncertain, "the write may or may not have happened: no majority of the group confirmed it in time")
)

// A proposal is the batches that share one entry, and so one fsync on each node.
//
// Its outcome is decided once, under the committer's lock. Either the fsm claims
// it and applies the batches, or it fails. After a failure the callers own their
// batches again, so if the entry still commits, the fsm decodes it as a follower does.
type proposal struct {
	entry    []byte
	batches  []*core.Batch
	deadline *time.Timer
	decided  bool
	err      error
	done     chan struct{}
}

// A committer proposes one leader's writes, one entry at a time. The batches that
// arrive meanwhile make up the next entry, which is sent while the first is applied.
type committer struct {
	timeout time.Duration
	wake    chan struct{}

	mu       sync.Mutex
	queue    []*proposal
	proposed *proposal // Raft has it; it may be decided
	lastSize int       // of an entry, as a guess at the next
	closed   bool
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func newCommitter(timeout time.Duration) *committer {
	return &committer{timeout: timeout, wake: make(chan struct{}, 1)}
}

func (c *committer) commit(ctx context.Context, b *core.Batch) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	p, err := c.add(b)
	if err != nil {
		return err
	}
	if ctx.Done() != nil {
		select {
		case <-p.done:
		case <-ctx.Done():
			if c.withdraw(p, b) {
				return fmt.Errorf("%w: %w", errUncertain, ctx.Err())
			}
		}
	}
	<-p.done
	return p.err
}

// withdraw gives a batch back to its caller, unless the outcome is decided. The write
// stays in the entry, so the proposal gets a copy of the batch to apply.
func (c *committer) withdraw(p *proposal, b *core.Batch) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if p.decided {
		return false
	}
	decoded, err := core.DecodeRecord(b.AppendRecord(nil))
	if err == nil {
		p.batches[slices.Index(p.batches, b)] = decoded
	}
	return err == nil
}

// add adds a batch to the last proposal. It encodes the batch before it takes the
// lock. A batch that fills an entry becomes a proposal of its own, with no copy.
func (c *committer) add(b *core.Batch) (*proposal, error) {
	buf := buffers.Get().(*[]byte)
	own := encodeEntry(*buf, b)
	if len(own) > maxEntry {
		return nil, errTooLarge
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, errNoLeader
	}
	if len(own) >= fullEntry {
		c.open(own)
	} else {
		if n := len(c.queue); n == 0 || len(c.queue[n-1].entry)+len(own) > fullEntry {
			c.open(append(make([]byte, 0, max(c.lastSize, len(own))), entryVersion))
		}
		last := c.queue[len(c.queue)-1]
		last.entry, *buf = append(last.entry, own[1:]...), own
		buffers.Put(buf)
	}
	p := c.queue[len(c.queue)-1]
	p.batches = append(p.batches, b)
	return p, nil
}

// open queues a new proposal. It needs c.mu.
func (c *committer) open(entry []byte) {
	p := &proposal{entry: entry, done: make(chan struct{})}
	p.deadline = time.AfterFunc(c.timeout+time.Duration(len(entry)/slowestRate)*time.Second, func() { c.expire(p) })
	c.queue = append(c.queue, p)
	signal(c.wake)
}

// signal wakes the goroutine that reads c, now or when it next does.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// run passes entries to propose until ctx ends. Raft's answers are not needed:
// an entry reaches claim, or else the node has stopped leading.
func (c *committer) run(ctx context.Context, propose func(entry []byte)) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-c.wake:
		}
		runtime.Gosched() // lets the connections that can run join first
		if p := c.next(); p != nil {
			propose(p.entry)
		}
	}
}

func (c *committer) next() *proposal {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.proposed != nil || len(c.queue) == 0 {
		return nil
	}
	c.proposed = c.queue[0]
	c.queue = slices.Delete(c.queue, 0, 1)
	c.lastSize = min(len(c.proposed.entry)*5/4, fullEntry)
	return c.proposed
}

// claim returns the proposal of a committed entry, if its callers are still waiting.
// The caller applies its batches and closes done.
func (c *committer) claim(entry []byte) *proposal {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.proposed
	// On the leader, Raft hands back the very bytes that it was given.
	if p == nil || len(entry) == 0 || &entry[0] != &p.entry[0] {
		return nil
	}
	c.proposed = nil
	signal(c.wake)
	if !p.decide() {
		return nil
	}
	return p
}

// decide reports whether the caller is the first to decide the outcome.
func (p *proposal) decide() (first bool) {
	first, p.decided = !p.decided, true
	p.deadline.Stop()
	return first
}

func (p *proposal) fail(err error) {
	if p.decide() {
		p.batches, p.err = nil, err
		close(p.done)
	}
}

func (c *committer) expire(p *proposal) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.Index(c.queue, p); i >= 0 {
		c.queue = slices.Delete(c.queue, i, i+1)
		p.fail(errNotSent)
	} else {
		p.fail(errUncertain)
	}
}

// close fails the writes that wait, and all later ones.
func (c *committer) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.proposed != nil {
		c.proposed.fail(errUncertain)
	}
	for _, p := range c.queue {
		p.fail(errNoLeader)
	}
	c.closed, c.queue = true, nil
}
