package boarddef

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// coder codes a definition behind its level, as a record does.
func coder(d **Definition, level wire.Level) func(*wire.Codec) {
	return func(c *wire.Codec) {
		c.CodeLevel(&level)
		Code(c, d)
	}
}

func encode(d *Definition, level wire.Level) []byte { return wire.Append(nil, coder(&d, level)) }

func decode(data []byte, level wire.Level) (d *Definition, err error) {
	err = wire.Parse(data, coder(&d, level))
	return d, err
}

func parse(t *testing.T, line string) *Definition {
	t.Helper()
	d, _, err := Parse(bytes.Fields([]byte(line)))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestStoredForms(t *testing.T) {
	d := parse(t, "BY a DESC CAP 3")
	for level, want := range map[wire.Level]string{
		wire.Level1: "\x0a\x04BY\x02a\x08DESC\x06CAP\x023",
		wire.Level2: "\x03" + "\x02\x02a\x00\x00" + "\x02\x00\x01\x02\x00" + "\x02\x00\x00\x00\x00" + "\x08\x06" + "\x00",
	} {
		if got := string(encode(d, level)); got != want {
			t.Errorf("level %d stores %q, want %q", level, got, want)
		}
	}
}

func TestTheFirstLevelStoresOnlyItsOwnClauses(t *testing.T) {
	for clause, fits := range map[string]bool{
		"FIELD b DECIMAL 3 TIES LAST PERIOD week ZONE Asia/Tokyo RETAIN 0 TEAMS 1": true,
		"FIELD a DURATION 0": false, "LET b a": false, "GROUP g": false, "FIELD b INT PROFILE b": false, "QUALIFY a 1": false,
		"PERIOD round": false, "PERIOD every 1h": false, "DAYSTART 00:01": false, "OPENS 0": false, "GRACE 1": false, "GRACE 0": true,
	} {
		d := parse(t, "BY a DESC "+clause)
		if got := wire.Fits(wire.Level1, coder(&d, wire.Level1)); got != fits {
			t.Errorf("%s fits: %v", clause, got)
		}
	}
}

// What counts as a letter depends on the version of Unicode, for one.
func TestStoredNamesAreNotJudgedAgain(t *testing.T) {
	d := parse(t, "BY a DESC")
	d.Fields[0].Name = "☃"
	for level := wire.Level1; level <= wire.Newest; level++ {
		if got, err := decode(encode(d, level), level); err != nil || !got.Equal(d) {
			t.Errorf("level %d reads %+v (%v)", level, got, err)
		}
	}
}

func TestUnsoundDefinitionsAreDamage(t *testing.T) {
	for name, damage := range map[string]func(*Definition){
		"a term without a field":  func(d *Definition) { d.Terms[0].Field = 2 },
		"a ratio without a field": func(d *Definition) { d.Terms[0].Divisor = -2 },
		"a field twice":           func(d *Definition) { d.Fields[1].Name = "a" },
		"a kind twice":            func(d *Definition) { d.Periods = append(d.Periods, d.Periods...) },
		"no kind":                 func(d *Definition) { d.Periods = nil },
		"CARRY past the terms":    func(d *Definition) { d.Carry = 3 },
		"TEAMS past the terms":    func(d *Definition) { d.Teams = 3 },
		"RANKS of no terms":       func(d *Definition) { d.Ranks = RanksDense },
		"QUALIFY without a field": func(d *Definition) { d.Qualify.Field = "c" },
		"LET without a field":     func(d *Definition) { d.Fields[0].Let = &Expression{text: "c"} },
		"a negative CAP":          func(d *Definition) { d.Cap = -1 },
	} {
		d := parse(t, "BY a DESC BY b ASC PERIOD day")
		damage(d)
		if got, err := decode(encode(d, wire.Level2), wire.Level2); got != nil || !errors.Is(err, fault.ErrDamaged) {
			t.Errorf("%s reads as %+v (%v)", name, got, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	d, _, _ := Parse(bytes.Fields([]byte("BY a DESC CARRY BY a/b ASC FIELD t TEXT PERIOD season 2026-01-05 42 RANKS DENSE 1")))
	f.Add(encode(d, wire.Level1))
	f.Add(encode(d, wire.Level2))
	f.Fuzz(func(t *testing.T, data []byte) {
		d, err := decode(data, wire.Newest)
		if err != nil {
			return
		}
		if again, err := decode(encode(d, wire.Newest), wire.Newest); err != nil || !again.Equal(d) {
			t.Fatalf("%s is not stored as it was read (%v)", strings.Join(d.Arguments(), " "), err)
		}
	})
}
