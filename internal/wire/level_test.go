package wire

import (
	"bytes"
	"errors"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// A grown type had only its count at Level1.
type grown struct {
	level  Level
	count  int
	expiry int64
	quiet  bool
}

func (g *grown) code(c *Codec) {
	c.CodeLevel(&g.level)
	g.codeFields(c)
}

func (g *grown) codeFields(c *Codec) {
	Int(c, &g.count)
	if c.Option(1, g.expiry != 0) {
		Int(c, &g.expiry)
	}
	c.Flag(2, &g.quiet)
	c.EndOptions()
}

func TestLevelsAndOptionsHaveAFixedEncoding(t *testing.T) {
	for encoded, want := range map[string]grown{
		"\x06":                     {level: Level1, count: 3},
		"\x03\x06\x00":             {level: Level2, count: 3},
		"\x03\x06\x04\x00":         {level: Level2, count: 3, quiet: true},
		"\x03\x06\x02\x04\x00":     {level: Level2, count: 3, expiry: 2},
		"\x03\x06\x02\x01\x04\x00": {level: Level2, count: 3, expiry: -1, quiet: true},
	} {
		if got := Append(nil, want.code); string(got) != encoded || LevelOf(got) != want.level {
			t.Errorf("%+v: got %q, want %q", want, got, encoded)
		}
		var got grown
		if err := Parse([]byte(encoded), got.code); err != nil || got != want {
			t.Errorf("%q: got %+v, %v", encoded, got, err)
		}
	}
}

func TestWhatIsUnknownIsRefused(t *testing.T) {
	for encoded, want := range map[string]error{
		"\x03\x06\x06\x00":         fault.ErrDamaged, // tag 3
		"\x03\x06\x04\x04\x00":     fault.ErrDamaged, // a tag twice
		"\x03\x06\x04":             fault.ErrDamaged, // no end
		"\x06\x04\x00":             fault.ErrDamaged, // an option at Level1
		"\x7f\x06\x00":             fault.ErrInvalid, // level 64
		"\xff\xff\xff\xff\x0f\x06": fault.ErrInvalid, // level 2^31
	} {
		if err := Parse([]byte(encoded), new(grown).code); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", encoded, err, want)
		}
	}
}

func TestLevel1CannotStoreAnOption(t *testing.T) {
	plain, quiet := grown{level: Level1}, grown{level: Level1, quiet: true}
	if Fits(Level1, quiet.codeFields) || !Fits(Level1, plain.codeFields) || !Fits(Level2, quiet.codeFields) {
		t.Error("Fits is wrong")
	}
	var out bytes.Buffer
	e := NewEncoder(&out)
	quiet.code(e.Codec())
	if err := e.Flush(); err == nil || out.Len() > 0 {
		t.Errorf("wrote %q, with the error %v", out.Bytes(), err)
	}
}
