package state

import (
	"hash/crc32"

	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A Watch is what WATCH saw of a key. It travels in the transaction's log
// record, so that the check gives the same answer on every replay.
type Watch struct {
	Space   int
	Key     []byte
	version int64
	existed bool
}

// Watch returns a Watch on the named key, with its own copy of the name.
func (sp *Space) Watch(name []byte) Watch {
	key := sp.Find(name)
	return Watch{sp.index, append([]byte(nil), name...), sp.state.version, key.Exists()}
}

// Holds reports whether the key is unchanged since w was taken.
func (s *State) Holds(w Watch) bool {
	sp := s.Space(w.Space)
	if key := sp.Find(w.Key); key.Exists() {
		return sp.keys.Word(key.id, wordVersion) <= w.version
	}
	return !w.existed && s.created.last(w.Space, w.Key) <= w.version
}

// Code encodes or decodes w.
func (w *Watch) Code(c *wire.Codec) {
	CodeSpace(c, &w.Space)
	c.Bytes(&w.Key)
	wire.Int(c, &w.version)
	c.Bool(&w.existed)
}

// CodeSpace encodes or decodes the number of a space.
func CodeSpace(c *wire.Codec, space *int) {
	wire.Int(c, space)
	c.Check(0 <= *space && *space < Spaces, "a database's number is out of range")
}

// creations finds out that a watched key, missing then and missing now, has
// existed in between. It holds the version at which a key was last created,
// by the key's checksum. Keys that share a bucket can abort a transaction
// needlessly, which its client retries; none can let one through wrongly.
type creations struct{ buckets paged.Array[int64] }

const creationBuckets = 1 << 12

func newCreations(epochs *paged.Epochs) creations {
	c := creations{paged.New[int64](epochs, 1)}
	for range creationBuckets {
		c.buckets.Push()
	}
	return c
}

func creationBucket(space int, key []byte) uint32 {
	return (crc32.ChecksumIEEE(key) + uint32(space)) % creationBuckets
}

func (c *creations) note(space int, key []byte, version int64) {
	last := c.buckets.Edit(creationBucket(space, key))
	*last = max(*last, version) // a Build may end after later writes
}

func (c *creations) last(space int, key []byte) int64 {
	return *c.buckets.At(creationBucket(space, key))
}
