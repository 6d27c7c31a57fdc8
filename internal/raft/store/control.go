package store

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/hashicorp/raft"

	"github.com/tiebreakdb/tiebreak/internal/disk/header"
	"github.com/tiebreakdb/tiebreak/internal/disk/vfs"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

var (
	controlFormat = header.Format{Name: "node file", Magic: "TIEBKNOD", Version: 1, Fields: 2}
	syncedFormat  = header.Format{Name: "sync mark", Magic: "TIEBKSYN", Version: 1, Fields: 2}
)

// control is the content of NODE: a header with the id and the checksum of the
// rest, which is in the encoding of package wire.
type control struct {
	level    wire.Level // the header's version
	id       uint64
	name     string
	values   []value  // Raft's term and vote, and the olderList
	segments []uint64 // the number of each one's first record
	base     point    // the log starts after it
	snapshot stored
}

type value struct {
	key  string
	data []byte
}

// A point names an entry of the log.
type point struct{ index, term uint64 }

func (p *point) code(c *wire.Codec) {
	wire.Int(c, &p.index)
	wire.Int(c, &p.term)
}

// stored describes a snapshot. Its number is 0 if there is none.
type stored struct {
	point
	number       uint64
	members      raft.Configuration
	membersIndex uint64
	size         int64 // of the saved state
	fileSize     int64
	savedAt      int64 // Unix milliseconds
}

func (ct *control) code(c *wire.Codec) {
	c.String(&ct.name)
	wire.List(c, &ct.values, func(c *wire.Codec, v *value) {
		c.String(&v.key)
		c.Bytes(&v.data)
	})
	wire.List(c, &ct.segments, wire.Int)
	c.Check(len(ct.segments) > 0, "the file names no segment")
	ct.base.code(c)
	s := &ct.snapshot
	s.code(c)
	wire.Int(c, &s.number)
	wire.List(c, &s.members.Servers, func(c *wire.Codec, server *raft.Server) {
		c.String((*string)(&server.ID))
		c.String((*string)(&server.Address))
		wire.Int(c, &server.Suffrage)
	})
	wire.Int(c, &s.membersIndex)
	wire.Int(c, &s.size)
	wire.Int(c, &s.fileSize)
	wire.Int(c, &s.savedAt)
}

func (ct *control) set(key string, data []byte) {
	ct.unset(key)
	ct.values = append(ct.values, value{key, data})
}

func (ct *control) unset(key string) {
	ct.values = slices.DeleteFunc(ct.values, func(v value) bool { return v.key == key })
}

func readControl(dir string) (c control, err error) {
	b, err := os.ReadFile(filepath.Join(dir, controlName))
	if err != nil {
		return c, err
	}
	var sum uint64
	n := min(len(b), controlFormat.Size())
	if err := controlFormat.Parse(b[:n], &c.id, &sum); err != nil {
		return c, err
	}
	c.level = header.Level(b)
	if sum != uint64(header.Checksum(b[n:])) {
		return c, header.Damaged("the file fails its checksum")
	}
	err = wire.Parse(b[n:], c.code)
	return c, err
}

// commit changes NODE durably. It needs d.writing.
func (d *Dir) commit(change func(*control)) error {
	if err := d.Err(); err != nil {
		return err
	}
	if d.active == nil {
		if err := d.initialize(); err != nil {
			return d.fail(err)
		}
	}
	c := d.control
	c.values, c.segments = slices.Clone(c.values), slices.Clone(c.segments)
	change(&c)
	body := wire.Append(nil, c.code)
	content := append(controlFormat.At(c.level).Append(nil, c.id, uint64(header.Checksum(body))), body...)
	err := vfs.Publish(d.fs, d.file(controlName+".tmp"), d.file(controlName), func(f vfs.File) error {
		_, err := f.WriteAt(content, 0)
		return err
	})
	if vfs.OutOfDescriptors(err) {
		return err // NODE is as it was, and the disk is well
	}
	if err != nil {
		return d.fail(err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.control = c
	return nil
}

// Level returns the level that NODE names.
func (d *Dir) Level() wire.Level {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.control.level
}

// RaiseLevel makes NODE name a level, so that older releases refuse the directory.
func (d *Dir) RaiseLevel(level wire.Level) error {
	d.writing.Lock()
	defer d.writing.Unlock()
	return d.commit(func(c *control) { c.level = max(c.level, level) })
}

// Raft stores a vote under these keys, in two calls and in this order.
const (
	voteTermKey      = "LastVoteTerm"
	voteCandidateKey = "LastVoteCand"
)

// Set implements raft.StableStore. A vote's term takes the former candidate away.
// Otherwise a crash between the two calls would leave a vote that was never cast,
// which Raft would repeat without comparing that candidate's log with its own.
func (d *Dir) Set(key, data []byte) error {
	d.writing.Lock()
	defer d.writing.Unlock()
	if old, _ := d.Get(key); slices.Equal(old, data) {
		return nil
	}
	return d.commit(func(c *control) {
		if string(key) == voteTermKey {
			c.unset(voteCandidateKey)
		}
		c.set(string(key), slices.Clone(data))
	})
}

// Get implements raft.StableStore. A key that was never set has no bytes.
func (d *Dir) Get(key []byte) ([]byte, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, v := range d.control.values {
		if v.key == string(key) {
			return v.data, nil
		}
	}
	return nil, nil
}

// SetUint64 implements raft.StableStore.
func (d *Dir) SetUint64(key []byte, n uint64) error {
	return d.Set(key, wire.Append(nil, func(c *wire.Codec) { wire.Int(c, &n) }))
}

// GetUint64 implements raft.StableStore.
func (d *Dir) GetUint64(key []byte) (n uint64, err error) {
	data, err := d.Get(key)
	if len(data) > 0 {
		err = wire.Parse(data, func(c *wire.Codec) { wire.Int(c, &n) })
	}
	return n, err
}
