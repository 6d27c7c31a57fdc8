package local

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/disk/wal"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// A commitGroup is the batches that share one write and one fsync. The goroutine that
// opens a group leads it: it waits for its turn while others join, and then
// does the work of all. So a lone writer never waits for another goroutine.
type commitGroup struct {
	records []byte
	batches []*core.Batch
	done    sync.WaitGroup
	err     error
	members atomic.Int32 // that have yet to read err
}

var (
	commitGroups = sync.Pool{New: func() any { return new(commitGroup) }}
	buffers      = sync.Pool{New: func() any { return new([]byte) }}

	errTooLarge = fault.Invalid("a transaction or batch must be under 2 GiB")
)

// Commit implements core.Log.
func (l *Log) Commit(_ context.Context, b *core.Batch) error {
	g, leads, err := l.join(b)
	if err != nil {
		return err
	}
	if leads {
		g.err = l.lead(g)
		g.done.Done()
	}
	g.done.Wait()
	err = g.err
	if g.members.Add(-1) == 0 {
		clear(g.batches)
		g.records, g.batches = g.records[:0], g.batches[:0]
		commitGroups.Put(g)
	}
	return err
}

// join adds a batch to the open group. Only a copy is made under the lock.
func (l *Log) join(b *core.Batch) (g *commitGroup, leads bool, err error) {
	buf := buffers.Get().(*[]byte)
	defer buffers.Put(buf)
	var header [wal.HeaderSize]byte
	*buf = b.AppendRecord(append((*buf)[:0], header[:]...))
	if len(*buf)-wal.HeaderSize > wal.MaxPayload {
		return nil, false, errTooLarge
	}
	wal.Frame(*buf)

	l.mu.Lock()
	defer l.mu.Unlock()
	leads = l.open == nil
	if leads {
		l.open = commitGroups.Get().(*commitGroup)
		l.open.done.Add(1)
	}
	g = l.open
	g.records, g.batches = append(g.records, *buf...), append(g.batches, b)
	g.members.Add(1)
	return g, leads, nil
}

func (l *Log) lead(g *commitGroup) error {
	if backlog := l.saver.Backlog(); backlog != nil {
		<-backlog
	}
	l.writing.Lock()
	gather(g)
	if err := l.write(g); err != nil {
		l.writing.Unlock()
		return err
	}
	l.applying.Lock()
	defer l.applying.Unlock()
	l.writing.Unlock()
	l.db.Apply(g.batches...)
	return nil
}

// gather lets the goroutines that can run join the group. On one processor, none
// would otherwise run before the group's leader makes its system calls. The loop ends,
// because each goroutine that joins is then blocked until the group is done.
func gather(g *commitGroup) {
	for before := int32(0); before < g.members.Load(); runtime.Gosched() {
		before = g.members.Load()
	}
}

// write closes the group and logs it.
func (l *Log) write(g *commitGroup) error {
	err := l.Writable()
	l.mu.Lock()
	l.open = nil
	if err == nil {
		l.usage.Log += int64(len(g.records))
		l.usage.Unsaved += int64(len(g.records))
		l.unsaved += uint64(len(g.batches))
	}
	l.mu.Unlock()
	if err != nil {
		return err
	}
	l.saver.SaveIfDue()

	if err := l.segment.Append(g.records, l.written.Seq+1, l.synced.Load()); err != nil {
		return l.fail(err)
	}
	l.written.Segment = l.segment.Number()
	l.written.Seq += uint64(len(g.batches))
	if !l.options.SyncAlways {
		return nil
	}
	l.segment.Reserve()
	return l.sync(l.segment, l.written)
}
