package wire

import (
	"bytes"
	"errors"
	"io"
	"math"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tiebreakdb/tiebreak/internal/fault"
)

type sample struct {
	small uint8
	large int64
	flag  bool
	score float64
	text  string
	names [][]byte
}

func (s *sample) code(c *Codec) {
	Enum(c, &s.small, 3)
	Int(c, &s.large)
	c.Bool(&s.flag)
	c.Float(&s.score)
	c.String(&s.text)
	List(c, &s.names, (*Codec).Bytes)
}

var (
	decoded = sample{3, -65, true, 1.5, "hi", [][]byte{{'a'}, {'b', 'c'}}}
	encoded = []byte("\x06\x81\x01\x02\x00\x00\x00\x00\x00\x00\xf8\x3f\x04hi\x04\x02a\x04bc")
)

func TestEncodingIsFixed(t *testing.T) {
	if got := Append(nil, decoded.code); !bytes.Equal(got, encoded) {
		t.Errorf("got %q, want %q", got, encoded)
	}
	var got sample
	if err := Parse(encoded, got.code); err != nil || !reflect.DeepEqual(got, decoded) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestStreamsInAnyPieces(t *testing.T) {
	want := sample{large: math.MinInt64, text: strings.Repeat("x", 3*chunk), names: [][]byte{{1}, bytes.Repeat([]byte{2}, chunk), {3}}}
	var stream bytes.Buffer
	e := NewEncoder(&stream)
	want.code(e.Codec())
	if err := e.Flush(); err != nil {
		t.Fatal(err)
	}
	for _, pieces := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader} {
		var got sample
		d := NewDecoder(pieces(bytes.NewReader(stream.Bytes())))
		got.code(d.Codec())
		if d.Finish() != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("the sample does not read back: %v", d.Err())
		}
	}
}

func TestBadInputIsDamage(t *testing.T) {
	bad := [][]byte{
		append(bytes.Clone(encoded), 0),
		append([]byte{8}, encoded[1:]...),                               // an unknown option
		append([]byte{0x80, 0x04}, encoded[1:]...),                      // 256 in a byte
		append(bytes.Clone(encoded[:12]), 1),                            // a length of −1
		append(bytes.Clone(encoded[:15]), 0xfe, 0xff, 0xff, 0xff, 0x0f), // 2^31 − 1 names that are not there
	}
	for n := range encoded {
		bad = append(bad, encoded[:n])
	}
	for _, data := range bad {
		if err := Parse(data, new(sample).code); !errors.Is(err, fault.ErrDamaged) {
			t.Errorf("%q: got %v", data, err)
		}
	}
}

func TestReadErrorIsNotDamage(t *testing.T) {
	d := NewDecoder(iotest.ErrReader(io.ErrClosedPipe))
	new(sample).code(d.Codec())
	if !errors.Is(d.Finish(), io.ErrClosedPipe) {
		t.Errorf("got %v", d.Err())
	}
}
