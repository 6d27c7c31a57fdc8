package period

import (
	"compress/flate"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"weak"

	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A zone is stored as one byte string, compressed with DEFLATE: its name, then
// a list of shifts, each as its distance from the one before and its offset.
// Yearly rules make the distances repeat, so eight thousand years of them take
// about as much room as the zone's history. From level 2 on, the name of its
// release follows.

// maxEncoded bounds a zone before compression, at several times the largest.
const maxEncoded = 1 << 20

// shared maps encodings to weak pointers to zones, so that all the boards of a zone share
// one table, however they came by it. A dump can bring any zone, so unused ones must go.
var shared sync.Map

// sharedZone returns the zone with this encoding, or nil if none is in use.
func sharedZone(encoded string) *Zone {
	if entry, ok := shared.Load(encoded); ok {
		return entry.(weak.Pointer[Zone]).Value()
	}
	return nil
}

// share returns the zone with this name and these shifts.
func share(name string, shifts []shift) *Zone {
	var encoded strings.Builder
	// With a valid level, and a Builder to write to, none of these can fail.
	w, _ := flate.NewWriter(&encoded, flate.DefaultCompression)
	_, _ = w.Write(wire.Append(nil, func(c *wire.Codec) { codeShifts(c, &name, &shifts) }))
	_ = w.Close()
	return shareAs(encoded.String(), name, shifts)
}

func shareAs(encoded, name string, shifts []shift) *Zone {
	if z := sharedZone(encoded); z != nil {
		return z
	}
	z := newZone(name, slices.Clone(shifts))
	z.encoded = encoded
	entry := weak.Make(z)
	shared.Store(encoded, entry) // A race only leaves two equal zones.
	runtime.AddCleanup(z, func(encoded string) { shared.CompareAndDelete(encoded, entry) }, encoded)
	return z
}

// CodeZone encodes or decodes a zone. One that fails to decode is left as UTC.
func CodeZone(c *wire.Codec, z **Zone) {
	if !c.Decoding() {
		codeStrings(c, &(*z).encoded, &(*z).release)
		return
	}
	var encoded, release string
	codeStrings(c, &encoded, &release)
	zone, ok := decodeZone(encoded)
	c.Check(ok && (release == "" || releaseName.FindString(release) == release), "a time zone is impossible")
	*z = zone.WithRelease(release)
}

func codeStrings(c *wire.Codec, encoded, release *string) {
	c.String(encoded)
	if c.Level() >= wire.Level2 {
		c.String(release)
	}
}

func decodeZone(encoded string) (*Zone, bool) {
	if z := sharedZone(encoded); z != nil {
		return z, true
	}
	var name string
	var shifts []shift
	d := wire.NewDecoder(io.LimitReader(flate.NewReader(strings.NewReader(encoded)), maxEncoded))
	codeShifts(d.Codec(), &name, &shifts)
	if d.Finish() != nil {
		return UTC, false
	}
	return shareAs(encoded, name, shifts), true
}

func codeShifts(c *wire.Codec, name *string, shifts *[]shift) {
	c.String(name)
	last := int64(dawn - 1)
	wire.List(c, shifts, func(c *wire.Codec, s *shift) {
		distance := s.at - last
		wire.Int(c, &distance)
		wire.Int(c, &s.offset)
		c.Check(distance > 0 && distance <= dusk-last, "shifts are out of order")
		c.Check(s.offset > -day && s.offset < day, "an offset is a day or more")
		last += distance
		s.at = last
	})
	c.Check(len(*shifts) > 0 && (*shifts)[0].at == dawn, "the first shift is missing")
}
