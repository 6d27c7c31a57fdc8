package store

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/disk/header"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
	"github.com/tiebreakdb/tiebreak/internal/disk/wal"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// keptBuffer is the most that is kept of the buffer after a large append.
const keptBuffer = 4 << 20

// codeEntry codes the payload of a record.
func codeEntry(c *wire.Codec, log *raft.Log) {
	wire.Int(c, &log.Index)
	wire.Int(c, &log.Term)
	wire.Int(c, &log.Type)
	c.Bytes(&log.Data)
}

func parseEntry(payload []byte, log *raft.Log) error {
	*log = raft.Log{}
	return wire.Parse(payload, func(c *wire.Codec) { codeEntry(c, log) })
}

func (s *segment) locate(term uint64, record int64, payload []byte) entry {
	return entry{term: term, segment: s, offset: record + wal.HeaderSize, length: int32(len(payload)), checksum: header.Checksum(payload)}
}

// StoreLog implements raft.LogStore.
func (d *Dir) StoreLog(log *raft.Log) error { return d.StoreLogs([]*raft.Log{log}) }

// StoreLogs implements raft.LogStore, with one write and one fsync.
func (d *Dir) StoreLogs(logs []*raft.Log) error {
	d.appending.Store(new(time.Now()))
	defer d.appending.Store(nil)
	d.writing.Lock()
	defer d.writing.Unlock()
	if err := d.Err(); err != nil {
		return err
	}
	s := d.segments[len(d.segments)-1]
	records, located := d.buf[:0], make([]entry, len(logs))
	for i, log := range logs {
		start := len(records)
		records = append(records, make([]byte, wal.HeaderSize)...)
		records = wire.Append(records, func(c *wire.Codec) { codeEntry(c, log) })
		wal.Frame(records[start:])
		located[i] = s.locate(log.Term, s.end+int64(start), records[start+wal.HeaderSize:])
		// A copy, since the leader's is part of a future, which holds much else.
		located[i].cached = new(*log)
	}
	if cap(records) <= keptBuffer {
		d.buf = records
	}
	if err := d.active.Append(records, d.record+1, d.record); err != nil {
		return d.fail(err)
	}
	d.active.Reserve()
	start := time.Now()
	if err := d.active.Sync(); err != nil {
		return d.fail(err)
	}
	d.record += uint64(len(logs))

	d.mu.Lock()
	d.syncs++
	d.syncTime += time.Since(start)
	s.end += int64(len(records))
	for i, log := range logs {
		d.log.put(log.Index, located[i])
	}
	d.mu.Unlock()
	return d.fail(d.markSynced())
}

// Stalled returns how long the append that is under way has taken, or 0.
func (d *Dir) Stalled() time.Duration {
	if began := d.appending.Load(); began != nil {
		return time.Since(*began)
	}
	return 0
}

// GetLog implements raft.LogStore.
func (d *Dir) GetLog(index uint64, log *raft.Log) error {
	e, base := d.find(index)
	switch {
	case index == base.index && index > 0:
		// Raft compares the term of the entry before those it appends. It cannot
		// send this one on, since it would need the one before it too.
		*log = raft.Log{Index: index, Term: base.term, Type: raft.LogNoop}
		return nil
	case e.segment == nil:
		return raft.ErrLogNotFound
	case e.cached != nil:
		*log = *e.cached
		return nil
	}
	payload := make([]byte, e.length)
	_, err := e.segment.file.ReadAt(payload, e.offset)
	switch {
	case errors.Is(err, os.ErrClosed): // a snapshot has just replaced it
		return raft.ErrLogNotFound
	case errors.Is(err, io.EOF):
		return d.fail(d.damaged(segmentName(e.segment.first), header.Damaged("the file ends before entry %d does", index)))
	case err != nil:
		return d.fail(err)
	case header.Checksum(payload) != e.checksum:
		return d.fail(d.damaged(segmentName(e.segment.first), header.Damaged("entry %d fails its checksum", index)))
	}
	return parseEntry(payload, log)
}

func (d *Dir) find(index uint64) (e entry, base point) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if found := d.log.at(index); found != nil {
		e = *found
	}
	return e, d.control.base
}

// Base returns the index of the entry after which the log starts. A snapshot holds it.
func (d *Dir) Base() uint64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.control.base.index
}

// FirstIndex implements raft.LogStore.
func (d *Dir) FirstIndex() (uint64, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return min(d.log.first, d.log.last()), nil
}

// LastIndex implements raft.LogStore.
func (d *Dir) LastIndex() (uint64, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.log.last(), nil
}

// DeleteRange implements raft.LogStore for the log's end alone: it is snapshots
// that drop the beginning. The next append makes the deletion durable, and Raft
// tells nobody of it before that.
func (d *Dir) DeleteRange(from, to uint64) error {
	d.writing.Lock()
	defer d.writing.Unlock()
	d.mu.Lock()
	defer d.mu.Unlock()
	if to < d.log.last() {
		return fmt.Errorf("entries %d to %d are not the end of the log", from, to)
	}
	d.log.dropFrom(from)
	return nil
}

// Roll moves the log on to a new segment, so that a snapshot of all the entries
// so far lets the older ones go.
func (d *Dir) Roll() error {
	d.writing.Lock()
	defer d.writing.Unlock()
	if err := d.Err(); err != nil || d.segments[len(d.segments)-1].first > d.record {
		return err
	}
	writer, s, err := d.createSegment()
	if err != nil {
		return err
	}
	if err := d.commit(func(c *control) { c.segments = append(c.segments, s.first) }); err != nil {
		return errors.Join(err, writer.Close(), s.file.Close())
	}
	previous := d.active
	d.activate(writer, s)
	return previous.Close()
}

// createSegment makes the file for the records to come. NODE has yet to name it.
func (d *Dir) createSegment() (*wal.Writer, *segment, error) {
	first := d.record + 1
	path := d.file(segmentName(first))
	writer, err := wal.Create(d.fs, path, d.segmentID(first), d.control.level)
	if err != nil {
		return nil, nil, err
	}
	var file *os.File
	if err = vfs.SyncDir(d.fs, d.path); err == nil {
		file, err = os.Open(path)
	}
	if err != nil {
		return nil, nil, errors.Join(err, writer.Close())
	}
	return writer, &segment{first: first, file: file, end: wal.EmptySize()}, nil
}

// activate makes a new segment the one that takes the records.
func (d *Dir) activate(writer *wal.Writer, s *segment) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.active, d.segments = writer, append(d.segments, s)
}
