package state

import (
	"io"
	"maps"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/dict"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A Snapshot is a State as it was at one instant. It is read without a lock.
//
// Saved, it is this, in the encoding of package wire:
//
//	the level, as wire.Codec.CodeLevel writes it
//	time, version
//	from level 2, the checksum, whether the time is from a real clock, and ScriptBytes
//	a list of the rules of time zones
//	the creation buckets in use: a list of (bucket, version)
//	for each space:
//	    from level 2, a list of templates: (prefix, definition)
//	    a list of (key, expiry, version, type, value)
//
// Deadlines and indexes are not stored. Load builds them.
type Snapshot struct {
	reader       *paged.Reader
	level        wire.Level
	now, version int64
	checksum     Checksum
	realTime     bool
	scriptBytes  int64
	zones        []*period.Zone
	created      creations
	builds       []*Build // that were unfinished, and whose results it holds
	keys         [Spaces]dict.Map[Value]
	templates    [Spaces]Templates
}

// Freeze takes a Snapshot, in constant time. Every value that the State holds
// now stays as it is until Thaw. Freeze counts as a write for locking.
func (s *State) Freeze() *Snapshot {
	snap := &Snapshot{reader: new(paged.Reader), level: s.level, now: s.now, version: s.version, zones: s.Zones(), created: s.created}
	snap.checksum, snap.realTime, snap.scriptBytes = s.checksum, s.realTime, s.scriptBytes
	for i := range s.spaces {
		snap.keys[i], snap.templates[i] = s.spaces[i].keys, s.spaces[i].templates
	}
	snap.builds = slices.Collect(s.builds.all)
	s.epochs.Freeze(snap.reader, nil)
	return snap
}

// Thaw ends the use of the Snapshot. It needs no lock.
func (snap *Snapshot) Thaw() {
	snap.reader.Release()
	snap.keys, snap.created, snap.builds = [Spaces]dict.Map[Value]{}, creations{}, nil
}

// Level returns the level at which Save writes.
func (snap *Snapshot) Level() wire.Level { return snap.level }

// Save streams the Snapshot to w. It waits for the Builds that were unfinished.
func (snap *Snapshot) Save(w io.Writer) error {
	for _, b := range snap.builds {
		b.Run()
	}
	e := wire.NewEncoder(w)
	e.Codec().CodeLevel(&snap.level)
	e.Int(snap.now)
	e.Int(snap.version)
	snap.checksum.code(e.Codec())
	if snap.level >= wire.Level2 {
		e.Bool(snap.realTime)
		e.Int(snap.scriptBytes)
	}
	wire.List(e.Codec(), &snap.zones, period.CodeZone)
	snap.created.save(e, snap.builds)
	for i := range snap.keys {
		snap.templates[i].code(e.Codec())
		snap.saveKeys(e, &snap.keys[i])
	}
	return e.Flush()
}

func (snap *Snapshot) saveKeys(e *wire.Encoder, keys *dict.Map[Value]) {
	n := 0
	for id := range dict.ID(keys.Len()) {
		if _, live := snap.entry(keys, id); live {
			n++
		}
	}
	e.Len(n)
	for id := range dict.ID(keys.Len()) {
		if stored, live := snap.entry(keys, id); live && e.Err() == nil {
			e.Bytes(keys.Name(id, nil))
			e.Int(stored.expiry)
			e.Int(stored.version)
			saveValue(e, stored.value)
		}
	}
}

func (snap *Snapshot) entry(keys *dict.Map[Value], id dict.ID) (stored entry, live bool) {
	stored = entryAt(keys, id)
	if b, ok := stored.value.(*Build); ok {
		stored = b.next
	}
	return stored, stored.value != nil && stored.expiry > snap.now
}

// SavedTime returns the time of a saved state, from its first bytes.
func SavedTime(r io.Reader) (int64, error) {
	d := wire.NewDecoder(r)
	d.Codec().CodeLevel(new(wire.Level))
	now := d.Int()
	return now, d.Err()
}

// Load reads what Snapshot.Save wrote, to the end of r.
func Load(r io.Reader) (*State, error) {
	s, d := New(), wire.NewDecoder(r)
	d.Codec().CodeLevel(&s.level)
	s.now = d.Int()
	version := d.Int()
	s.checksum.code(d.Codec())
	if s.level >= wire.Level2 {
		s.realTime, s.scriptBytes = d.Bool(), d.Int()
	}
	if s.now < 0 || s.now > period.MaxTime {
		d.Fail("the time is out of range")
	}
	d.Each(func() {
		var zone *period.Zone
		period.CodeZone(d.Codec(), &zone)
		if d.Err() == nil {
			s.zones[zone.Name()] = zone
		}
	})
	created := newCreations(s.epochs)
	created.load(d)
	for i := range s.spaces {
		s.spaces[i].loadTemplates(d)
		d.Each(func() { s.spaces[i].loadKey(d) })
	}
	s.version, s.created = version, created
	if err := d.Finish(); err != nil {
		return nil, err
	}
	return s, nil
}

func (sp *Space) loadKey(d *wire.Decoder) {
	key := sp.Find(append([]byte(nil), d.Bytes()...))
	expiry := d.Int()
	sp.state.version = d.Int()
	value := sp.state.loadValue(d)
	if key.Exists() {
		d.Fail("a key is stored twice")
	}
	if d.Err() == nil {
		key.Put(value)
		key.SetExpiry(expiry)
	}
}

// save writes the buckets as they will be once builds, which have run, are finished.
func (c *creations) save(e *wire.Encoder, builds []*Build) {
	used := map[uint32]int64{}
	for i := range uint32(creationBuckets) {
		if version := *c.buckets.At(i); version != 0 {
			used[i] = version
		}
	}
	for _, b := range builds {
		if b.creates {
			i := creationBucket(b.space.index, b.name)
			used[i] = max(used[i], b.version)
		}
	}
	e.Len(len(used))
	for _, i := range slices.Sorted(maps.Keys(used)) {
		e.Int(int64(i))
		e.Int(used[i])
	}
}

func (c *creations) load(d *wire.Decoder) {
	d.Each(func() { *c.buckets.Edit(uint32(d.Len()) % creationBuckets) = d.Int() })
}
