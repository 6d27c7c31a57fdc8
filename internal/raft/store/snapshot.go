package store

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/disk/checkpoint"
	"github.com/tiebreakdb/tiebreak/internal/disk/history"
	"github.com/tiebreakdb/tiebreak/internal/disk/snapfile"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

var errCanceled = errors.New("the snapshot was canceled")

func (s *stored) meta() *raft.SnapshotMeta {
	return &raft.SnapshotMeta{
		Version: raft.SnapshotVersionMax, ID: snapshotName(s.number), Index: s.index, Term: s.term,
		Configuration: s.members.Clone(), ConfigurationIndex: s.membersIndex, Size: s.size,
	}
}

func (d *Dir) newest() stored {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.control.snapshot
}

// SnapshotIndex returns the index of the snapshot's last entry, or 0 if there is none.
func (d *Dir) SnapshotIndex() uint64 { return d.newest().index }

// List implements raft.SnapshotStore. Raft is told only of the newest.
func (d *Dir) List() ([]*raft.SnapshotMeta, error) {
	if s := d.newest(); s.number > 0 {
		return []*raft.SnapshotMeta{s.meta()}, nil
	}
	return nil, nil
}

// Open implements raft.SnapshotStore.
func (d *Dir) Open(id string) (*raft.SnapshotMeta, io.ReadCloser, error) {
	s := d.newest()
	if id != snapshotName(s.number) {
		return nil, nil, fmt.Errorf("the snapshot %s has been replaced", id)
	}
	r, err := snapfile.Open(d.file(id))
	if err == nil && r.Manifest != d.manifest(&s) {
		err = errors.Join(history.ErrForeign, r.Close())
	}
	if err != nil {
		err = d.damaged(id, err)
		if errors.Is(err, fault.ErrDamaged) && d.newest().number == s.number {
			_ = d.fail(err) // a leader that cannot send its snapshot must step down
		}
		return nil, nil, err
	}
	return s.meta(), r, nil
}

func (d *Dir) manifest(s *stored) snapfile.Manifest {
	return snapfile.Manifest{Dir: d.ID(), Number: s.number, Seq: s.index}
}

// Create implements raft.SnapshotStore.
func (d *Dir) Create(_ raft.SnapshotVersion, index, term uint64, members raft.Configuration, membersIndex uint64, _ raft.Transport) (raft.SnapshotSink, error) {
	d.writing.Lock()
	defer d.writing.Unlock()
	if err := d.Err(); err != nil {
		return nil, err
	}
	d.numbered++
	d.drafts[d.numbered] = true
	r, w := io.Pipe()
	s := &sink{dir: d, pipe: w, written: make(chan error, 1), stored: stored{
		point: point{index, term}, number: d.numbered, members: members, membersIndex: membersIndex, savedAt: time.Now().UnixMilli(),
	}}
	go func() {
		var err error
		s.fileSize, err = snapfile.Write(d.fs, d.file(s.ID()), d.manifest(&s.stored), func(file io.Writer) (err error) {
			s.size, err = io.Copy(file, r)
			return err
		})
		r.CloseWithError(err)
		s.written <- err
	}()
	return s, nil
}

// A sink takes a snapshot as it is written.
type sink struct {
	stored
	dir     *Dir
	pipe    *io.PipeWriter
	written chan error
	ended   sync.Once
	err     error
}

func (s *sink) ID() string                  { return snapshotName(s.number) }
func (s *sink) Write(p []byte) (int, error) { return s.pipe.Write(p) }
func (s *sink) Close() error                { return s.end(nil) }

func (s *sink) Cancel() error {
	_ = s.end(errCanceled) // which is what it returns
	return nil
}

func (s *sink) end(cause error) error {
	s.ended.Do(func() {
		s.pipe.CloseWithError(cause)
		s.err = <-s.written
		s.dir.writing.Lock()
		defer s.dir.writing.Unlock()
		delete(s.dir.drafts, s.number)
		if s.err == nil {
			s.err = s.dir.adopt(s.stored)
		}
		// After a failure of the disk, there is no telling which file NODE names.
		if s.err != nil && s.dir.Err() == nil {
			_ = s.dir.fs.Remove(s.dir.file(s.ID())) // if it got that far
		}
	})
	return s.err
}

// Trim drops the log up to the snapshot, as one more of the same state would.
func (d *Dir) Trim() error {
	d.writing.Lock()
	defer d.writing.Unlock()
	s := d.control.snapshot
	s.savedAt = time.Now().UnixMilli()
	return d.adopt(s)
}

// adopt makes a file the newest snapshot, and drops the log up to the one before
// it. Which files then go is up to d.kept. It needs d.writing.
func (d *Dir) adopt(s stored) error {
	previous := d.control.snapshot
	base := previous.point
	if s.index < base.index {
		return fmt.Errorf("a snapshot up to entry %d is older than the one up to entry %d", s.index, base.index)
	}
	if e := d.log.at(s.index); e == nil || e.term != s.term {
		base = s.point // it came from the leader, and this log does not lead up to it
	}
	dead := d.segmentsThrough(base.index)
	kept := d.kept.Replace(checkpoint.Older{
		Number:  cmp.Or(previous.number, s.number), // history begins with the first snapshot
		Segment: d.control.segments[d.segmentsThrough(previous.index)],
	})
	older := olderList{kept.List(), previous.number > 0 && base != previous.point}
	err := d.commit(func(c *control) {
		c.snapshot, c.base, c.segments = s, base, c.segments[dead:]
		c.set(olderKey, wire.Append(nil, older.code))
	})
	if err != nil {
		return err
	}
	d.kept = kept
	d.mu.Lock()
	d.cutOff = older.cutOff
	d.log.dropThrough(base.index)
	dropped := d.segments[:dead]
	d.segments = slices.Clone(d.segments[dead:])
	d.mu.Unlock()
	for _, segment := range dropped {
		_ = segment.file.Close() // only read
	}
	// The snapshot stands whatever is left over, and Expire tries again.
	// Windows refuses to remove one that is being sent.
	_ = d.sweep()
	return nil
}

// segmentsThrough counts the first segments that hold no entry after an index.
// The active segment is never among them.
func (d *Dir) segmentsThrough(index uint64) int {
	if e := d.log.at(index + 1); e != nil {
		return slices.Index(d.segments, e.segment)
	}
	return max(0, len(d.segments)-1)
}
