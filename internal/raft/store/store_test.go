package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/disk/checkpoint"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs/crashfs"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

var termKey = []byte("term")

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// unsynced is for directories that a test only opens to read.
type unsynced struct{ vfs.OS }

type unsyncedFile struct{ vfs.File }

type unsyncedDir struct{}

func (fs unsynced) Open(path string) (vfs.File, error) {
	f, err := fs.OS.Open(path)
	return unsyncedFile{f}, err
}
func (unsynced) OpenDir(string) (vfs.Dir, error) { return unsyncedDir{}, nil }
func (unsyncedDir) Sync() error                  { return nil }
func (unsyncedDir) Close() error                 { return nil }
func (unsyncedFile) Sync() error                 { return nil }

// contents is all that Raft can learn from a directory.
type contents struct {
	Term     uint64
	Base     uint64
	Snapshot uint64
	Saved    string
	Entries  []string // from Base+1 on
}

func (c *contents) last() uint64 { return c.Base + uint64(len(c.Entries)) }

func describe(log *raft.Log) string { return fmt.Sprintf("%d/%d/%s", log.Index, log.Term, log.Data) }

func read(d *Dir) (c contents, err error) {
	c.Term, _ = d.GetUint64(termKey)
	c.Base, c.Snapshot, c.Entries = d.control.base.index, d.SnapshotIndex(), []string{}
	if snapshots, _ := d.List(); len(snapshots) > 0 {
		meta, r, err := d.Open(snapshots[0].ID)
		if err != nil {
			return c, err
		}
		saved, err := io.ReadAll(r)
		if err = errors.Join(err, r.Close()); err != nil {
			return c, err
		}
		if meta.Size != int64(len(saved)) || !reflect.DeepEqual(meta.Configuration, members) {
			return c, fmt.Errorf("a snapshot of %d bytes is described as %+v", len(saved), meta)
		}
		c.Saved = string(saved)
	}
	last, _ := d.LastIndex()
	for index := c.Base + 1; index <= last; index++ {
		var log raft.Log
		if err := d.GetLog(index, &log); err != nil {
			return c, err
		}
		c.Entries = append(c.Entries, describe(&log))
	}
	return c, nil
}

// reopen returns what a directory with the image's files holds.
func reopen(t *testing.T, dir string, image crashfs.Image) (contents, error) {
	must(t, image.Place(dir))
	d, err := Open(unsynced{}, dir, "a", checkpoint.Defaults())
	if err != nil {
		return contents{}, err
	}
	c, err := read(d)
	return c, errors.Join(err, d.Close())
}

var members = raft.Configuration{Servers: []raft.Server{{ID: "a", Address: "here"}, {ID: "b", Address: "there", Suffrage: raft.Nonvoter}}}

// A script uses a Dir as Raft would, and keeps what it should hold.
type script struct {
	*testing.T
	dir     *Dir
	random  *rand.Rand
	want    contents
	longest int // entry
	terms   map[uint64]uint64
	// possible is what a crash may leave during the present step.
	possible []contents
}

func newScript(t *testing.T, fsys vfs.FS, path string, seed uint64) *script {
	d, err := Open(fsys, path, "a", checkpoint.Defaults())
	must(t, err)
	s := &script{T: t, dir: d, random: rand.New(rand.NewPCG(seed, 0)), want: contents{Entries: []string{}}, longest: 700, terms: map[uint64]uint64{}}
	s.possible = []contents{s.want}
	return s
}

func (s *script) will(change func(*contents)) {
	s.want.Entries = slices.Clone(s.want.Entries)
	change(&s.want)
	s.possible = append(s.possible, s.want)
}

func (s *script) newTerm() {
	s.will(func(c *contents) { c.Term++ })
	must(s, s.dir.SetUint64(termKey, s.want.Term))
}

// append replaces the log from an index on.
func (s *script) append(from uint64, count int) {
	if from <= s.want.last() {
		must(s, s.dir.DeleteRange(from, s.want.last()))
	}
	var logs []*raft.Log
	for index := from; len(logs) < count; index++ {
		log := &raft.Log{Index: index, Term: s.want.Term, Data: bytes.Repeat(fmt.Append(nil, s.random.IntN(10)), s.random.IntN(s.longest))}
		logs, s.terms[index] = append(logs, log), log.Term
		s.will(func(c *contents) { c.Entries = append(c.Entries[:index-c.Base-1], describe(log)) })
	}
	must(s, s.dir.StoreLogs(logs))
}

func (s *script) snapshot(index, term uint64) {
	sink, err := s.dir.Create(1, index, term, members, 1, nil)
	must(s, err)
	s.will(func(c *contents) {
		base := c.Snapshot
		if index <= c.Base || index > c.last() || s.terms[index] != term {
			base = index
		}
		c.Entries = c.Entries[min(base, c.last())-c.Base:]
		c.Base, c.Snapshot, c.Saved = base, index, fmt.Sprint("the state at ", index)
	})
	s.terms[index] = term
	_, err = io.WriteString(sink, s.want.Saved)
	must(s, errors.Join(err, sink.Close()))
}

func (s *script) step() {
	s.possible = []contents{s.want}
	last := s.want.last()
	unsaved := s.want.Snapshot + 1 + s.random.Uint64N(last-s.want.Snapshot+1) // up to last+1
	switch s.random.IntN(8) {
	case 0:
		s.newTerm()
		s.append(unsaved, 1+s.random.IntN(3))
	case 1, 2:
		must(s, s.dir.Roll())
		if index := unsaved - 1; index > 0 {
			s.snapshot(index, s.terms[index])
		}
	case 3: // from a leader
		s.newTerm()
		s.snapshot(unsaved+s.random.Uint64N(3), s.want.Term)
	default:
		s.append(last+1, 1+s.random.IntN(3))
	}
}

func TestPowerCutAtAnyCallLosesNothingThatWasStored(t *testing.T) {
	for seed := range uint64(3) {
		path, scratch := t.TempDir(), t.TempDir()
		disk, err := crashfs.New(path)
		must(t, err)
		s := newScript(t, disk, path, seed)
		random := rand.New(rand.NewPCG(seed, 1))
		disk.Before(func(call crashfs.Call) error {
			image, err := disk.PowerCut(random, random.Float64())
			if err != nil {
				return err
			}
			got, err := reopen(t, scratch, image)
			if err != nil || !slices.ContainsFunc(s.possible, func(c contents) bool { return reflect.DeepEqual(c, got) }) {
				t.Errorf("seed %d, before %v: got %.20v (%v), want one of %.20v", seed, call, got, err, s.possible)
			}
			return nil
		})
		must(t, s.dir.Claim())
		for i := 0; i < 30 && !t.Failed(); i++ {
			s.step()
			if got, err := read(s.dir); err != nil || !reflect.DeepEqual(got, s.want) {
				t.Fatalf("seed %d, step %d: got %.20v (%v), want %.20v", seed, i, got, err, s.want)
			}
		}
		must(t, s.dir.Close())
	}
}

func TestDamageIsNeverOpenedAsLessData(t *testing.T) {
	path, scratch := t.TempDir(), t.TempDir()
	s := newScript(t, vfs.OS{}, path, 0)
	s.newTerm()
	s.append(1, 3)
	must(t, s.dir.Roll())
	s.snapshot(2, 1)
	s.append(4, 3)
	must(t, s.dir.Close())
	whole, err := crashfs.ReadImage(path)
	must(t, err)
	if len(whole) != 5 {
		t.Fatalf("the files are %v", slices.Collect(maps.Keys(whole)))
	}
	for name, content := range whole {
		check := func(how string, damaged []byte) {
			image := maps.Clone(whole)
			image[name] = damaged
			if damaged == nil {
				delete(image, name)
			}
			if _, err := reopen(t, scratch, image); !errors.Is(err, fault.ErrDamaged) || !strings.Contains(err.Error(), name) {
				t.Errorf("%s %s: got %v", name, how, err)
			}
		}
		check("removed", nil)
		for at := 0; at < len(content); at += 1 + len(content)/40 {
			flipped := bytes.Clone(content)
			flipped[at] ^= 0x10
			check(fmt.Sprint("flipped at ", at), flipped)
			check(fmt.Sprint("cut at ", at), content[:at])
		}
	}
}

func TestOldEntriesComeFromDiskAndTheBaseKeepsItsTerm(t *testing.T) {
	s := newScript(t, vfs.OS{}, t.TempDir(), 0)
	defer func() { must(t, s.dir.Close()) }()
	s.newTerm()
	s.longest = cacheBytes / 4
	s.append(1, 20)
	if s.dir.log.at(1).cached != nil || s.dir.log.at(s.want.last()).cached == nil {
		t.Error("the cache does not hold just the end of the log")
	}
	s.snapshot(5, 1)
	s.snapshot(9, 1)
	if got, err := read(s.dir); err != nil || !reflect.DeepEqual(got, s.want) {
		t.Errorf("the directory differs (%v)", err)
	}
	var log raft.Log
	if err := s.dir.GetLog(5, &log); err != nil || log.Term != 1 {
		t.Errorf("the entry before the first is %+v (%v)", log, err)
	}
	if err := s.dir.GetLog(4, &log); !errors.Is(err, raft.ErrLogNotFound) {
		t.Errorf("an entry before that: %v", err)
	}

	older, err := s.dir.Create(1, 8, 1, members, 1, nil)
	must(t, err)
	canceled, err := s.dir.Create(1, 10, 1, members, 1, nil)
	must(t, errors.Join(err, canceled.Cancel()))
	if older.Close() == nil || s.dir.SnapshotIndex() != 9 {
		t.Error("an older or canceled snapshot has replaced the newest")
	}
}

// halfVotes stores the term of a vote, and is cut off before the candidate.
type halfVotes struct{ *Dir }

func (halfVotes) Set(_, _ []byte) error { return errors.New("the power is cut") }

func TestHalfStoredVoteIsForNobody(t *testing.T) {
	d, err := Open(vfs.OS{}, t.TempDir(), "a", checkpoint.Defaults())
	must(t, err)
	defer func() { must(t, d.Close()) }()
	must(t, d.Set([]byte(voteCandidateKey), []byte("the choice of an earlier term")))

	config := raft.DefaultConfig()
	config.LocalID, config.LogOutput = "a", io.Discard
	address, transport := raft.NewInmemTransport("here")
	transport.Connect(address, transport)
	r, err := raft.NewRaft(config, new(raft.MockFSM), d, halfVotes{d}, d, transport)
	must(t, err)
	request := &raft.RequestVoteRequest{RPCHeader: raft.RPCHeader{ProtocolVersion: raft.ProtocolVersionMax, Addr: []byte("there")}, Term: 5}
	must(t, errors.Join(transport.RequestVote("a", address, request, new(raft.RequestVoteResponse)), r.Shutdown().Error()))

	term, _ := d.GetUint64([]byte(voteTermKey))
	if candidate, _ := d.Get([]byte(voteCandidateKey)); term != 5 || candidate != nil {
		t.Errorf("the vote of term %d is for %q", term, candidate)
	}
}

func TestRefusedSnapshotLeavesNoFile(t *testing.T) {
	s := newScript(t, vfs.OS{}, t.TempDir(), 0)
	defer func() { must(t, s.dir.Close()) }()
	s.snapshot(9, 1)
	older, err := s.dir.Create(1, 8, 1, members, 1, nil)
	must(t, err)
	if older.Close() == nil {
		t.Error("an older snapshot has replaced a newer")
	}
	if _, err := os.Stat(s.dir.file(older.ID())); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("its file is still there: %v", err)
	}
}
