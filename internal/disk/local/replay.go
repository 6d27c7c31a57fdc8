package local

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/disk/header"
	"github.com/tiebreakdb/tiebreak/internal/disk/history"
	"github.com/tiebreakdb/tiebreak/internal/disk/loading"
	"github.com/tiebreakdb/tiebreak/internal/disk/wal"
)

// A run reads consecutive segments as one sequence of records.
type run struct {
	report   *Report
	db       *core.DB // nil: only verify
	next     uint64   // 0 while unknown
	segments []segment
	bytes    int64
	progress *loading.Progress // nil until a record is replayed

	// Records are applied several at a time, so that their cache misses overlap.
	pending  []*core.Batch
	payloads []byte // which those borrow
}

// replayBytes is how many bytes of records are applied together.
const replayBytes = 4 << 10

// A segment is what a run found in one file.
type segment struct {
	file   *File
	number uint64
	wal.Extent
	records  int
	unsynced int64 // offset of the first record that CONTROL does not vouch for
}

// read reads the segments from first to last, which must reach the record at
// need. It returns the last sequence number that they show to have been synced.
func (r *run) read(first, last uint64, need position) (synced uint64) {
	synced = need.Seq
	for number := first; number <= last; number++ {
		s := segment{file: r.report.add(segmentName(number)), number: number}
		if err := r.scan(&s); err != nil {
			s.file.fail(err)
		}
		r.segments = append(r.segments, s)
		synced = max(synced, s.Synced)
	}
	if r.progress != nil {
		r.progress.Stop()
	}
	if r.next == 0 || r.next > synced {
		for _, s := range r.segments {
			s.file.Torn = s.Tail
		}
		return synced
	}
	s := r.segmentOfNext(need)
	what := "is damaged"
	if s.Tail == 0 {
		what = "is missing"
	}
	s.file.fail(header.Damaged("record %d, at byte %d, %s; the log was synced up to record %d", r.next, s.End, what, synced))
	return synced
}

// segmentOfNext returns the segment that should have held the record r.next.
func (r *run) segmentOfNext(need position) segment {
	last := 0 // with good records
	for i, s := range r.segments {
		if s.records > 0 {
			last = i
		}
	}
	for i := last; i < len(r.segments); i++ {
		switch s := r.segments[i]; {
		case s.Gap && i > last:
			return r.segments[i-1]
		case s.Tail > 0, s.file.Err != nil, s.number >= need.Segment:
			return s
		}
	}
	return r.segments[last]
}

func (r *run) scan(s *segment) (err error) {
	file, err := os.Open(filepath.Join(r.report.Dir, s.file.Name))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	// The records behind a bad header may be good, and have checksums of their own.
	id := wal.ID{Dir: r.report.control.id, Number: s.number}
	if found, err := wal.Identify(file); err != nil {
		s.file.fail(err)
	} else if found != id {
		s.file.fail(history.ErrForeign)
	}

	s.unsynced = wal.EmptySize()
	s.Extent, err = wal.Scan(file, size, id, r.next, func(record wal.Record) error {
		if err := r.replay(record); err != nil {
			return fmt.Errorf("record %d, at byte %d: %w", record.Seq, record.Offset, err)
		}
		if record.Seq <= r.report.control.synced.Seq {
			s.unsynced = record.Offset + wal.HeaderSize + int64(len(record.Payload))
		}
		s.records++
		return nil
	})
	r.applyPending()
	r.next = s.Next
	r.bytes += s.End - wal.EmptySize()
	s.file.Holds = "no records"
	if s.records > 0 {
		s.file.Holds = fmt.Sprintf("records %d to %d", s.Next-uint64(s.records), s.Next-1)
	}
	return err
}

func (r *run) replay(record wal.Record) error {
	if r.db == nil {
		return nil
	}
	if r.progress == nil {
		last := max(r.report.control.synced.Seq, record.Seq)
		r.progress = loading.Log(r.report.logger, last-record.Seq+1)
	}
	payload, fills := record.Payload, len(r.payloads)+len(record.Payload) >= replayBytes
	if !fills { // so it must outlive this call
		r.payloads = append(r.payloads, payload...)
		payload = r.payloads[len(r.payloads)-len(payload):]
	}
	batch, err := core.DecodeRecord(payload)
	if err != nil {
		return err
	}
	r.pending = append(r.pending, batch)
	if fills {
		r.applyPending()
	}
	return nil
}

func (r *run) applyPending() {
	if len(r.pending) > 0 {
		r.db.Apply(r.pending...)
		r.progress.Add(uint64(len(r.pending)))
	}
	r.pending, r.payloads = r.pending[:0], r.payloads[:0]
}
