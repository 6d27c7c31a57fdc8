package history

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/tiebreakdb/tiebreak/internal/disk/header"
	"github.com/tiebreakdb/tiebreak/internal/disk/wal"
)

// A run is some records that lie next to each other in one segment, and whose
// numbers rise by one. The log is indexed by runs, so that its length costs no memory.
type run struct {
	segment     File
	firstSeq    uint64 // the first record's sequence number in the segment
	first, last uint64 // the records' numbers
	// afterLoss says that records were lost just before this run. On a node they may
	// have replaced earlier ones, so the run is cut off even if its numbers fit.
	afterLoss bool
}

// scanSegment adds a segment's good records to the runs.
func (h *History) scanSegment(segment File) error {
	var lost error
	extent, err := h.readSegment(segment, func(record wal.Record) error {
		if h.nextSeq != 0 && h.nextSeq < record.Seq && h.nextSeq <= h.layout.Synced && len(h.faults) == 0 {
			lost = header.Damaged("the records just before this file are missing")
		}
		number, _, err := h.layout.Unwrap(record)
		if err == nil {
			h.add(segment, record.Seq, number)
		}
		return err
	})
	if err != nil {
		return err
	}
	if extent.Tail > 0 && max(h.nextSeq, 1) <= max(h.layout.Synced, extent.Synced) {
		return header.Damaged("the record at byte %d is damaged", extent.End)
	}
	return lost
}

func (h *History) add(segment File, seq, number uint64) {
	afterLoss := h.nextSeq != 0 && seq != h.nextSeq
	h.nextSeq = seq + 1
	for len(h.runs) > 0 && h.runs[len(h.runs)-1].first >= number {
		afterLoss = afterLoss || h.runs[len(h.runs)-1].afterLoss
		h.runs = h.runs[:len(h.runs)-1]
	}
	if len(h.runs) > 0 {
		r := &h.runs[len(h.runs)-1]
		r.last = min(r.last, number-1)
		if r.segment == segment && r.last == number-1 && seq-r.firstSeq == number-r.first {
			r.last = number
			return
		}
	}
	h.runs = append(h.runs, run{segment, seq, number, number, afterLoss})
}

// readSegment scans a segment. It reports a bad header last, since the records
// behind it have checksums of their own and may be good.
func (h *History) readSegment(segment File, visit func(wal.Record) error) (wal.Extent, error) {
	file, err := os.Open(segment.Path)
	if err != nil {
		return wal.Extent{}, err
	}
	defer func() { _ = file.Close() }() // only read
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return wal.Extent{}, err
	}
	id := wal.ID{Dir: h.layout.ID, Number: segment.Number}
	extent, err := wal.Scan(file, size, id, 0, visit)
	if err != nil {
		return extent, err
	}
	found, err := wal.Identify(file)
	if err == nil && found != id {
		err = ErrForeign
	}
	return extent, err
}

// errEnough ends a scan early.
var errEnough = errors.New("no more records are needed")

// readRun passes visit the records of a run that come after the number after,
// until visit returns an error.
func (h *History) readRun(r run, after uint64, visit func(number uint64, body []byte) error) error {
	var stopped error
	_, err := h.readSegment(r.segment, func(record wal.Record) error {
		number := r.first + record.Seq - r.firstSeq
		if record.Seq < r.firstSeq || number <= after {
			return nil
		}
		_, body, err := h.layout.Unwrap(record)
		if err == nil {
			err = visit(number, body)
		}
		stopped = err
		if err != nil || number == r.last {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		return stopped
	}
	return fmt.Errorf("cannot read %s again: %w", r.segment.Path, cmp.Or(err, io.ErrUnexpectedEOF))
}
