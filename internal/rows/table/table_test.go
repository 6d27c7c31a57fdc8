package table

import (
	"bytes"
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/rows/sortkey"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// The rows of these tests have two terms and a text.
const textField = 2

var (
	terms  = sortkey.Order{{Word: 0, Desc: true}, {Word: 1}}
	shapes = map[string]Shape{
		"first": {Fields: 3, Texts: []int{textField}, Terms: terms},
		"teams": {Fields: 3, Texts: []int{textField}, Terms: terms, Ties: TiesMember, Dense: 2, Teams: true},
		"carry": {Fields: 3, Texts: []int{textField}, Terms: terms, Ties: TiesLast, Dense: 1, Carry: 1},
	}
)

type modelRow struct {
	name, text string
	words      []int64
	hidden     bool
}

// A fixture is a model of a table's rows, by name.
type fixture struct {
	*testing.T
	*Layout
	model    map[string]modelRow
	epochs   paged.Epochs
	random   *rand.Rand
	arrivals int64
}

func eachShape(t *testing.T, test func(*fixture, *Table)) {
	for name, shape := range shapes {
		t.Run(name, func(t *testing.T) {
			f := &fixture{T: t, Layout: NewLayout(shape), model: map[string]modelRow{}, random: rand.New(rand.NewPCG(1, 2))}
			table := New(f.Layout, &f.epochs)
			f.churn(table)
			test(f, table)
		})
	}
}

func (f *fixture) word(n int64) int64 {
	if f.random.IntN(10) == 0 {
		return number.Unset
	}
	return f.random.Int64N(n)
}

func (f *fixture) churn(t *Table) {
	for range 3000 {
		name := "m" + strconv.Itoa(f.random.IntN(1500))
		m := f.model[name]
		r, exists := t.Find([]byte(name))
		if !exists {
			m = modelRow{name: name, words: slices.Repeat([]int64{number.Unset}, f.Width), hidden: f.random.IntN(9) == 0}
			f.arrivals++
			m.words[f.Arrival] = f.arrivals
			r = t.Insert([]byte(name), m.words, m.hidden)
		}
		m.words = slices.Clone(m.words)
		switch n := f.random.IntN(10); {
		case n == 0:
			t.Delete(r)
			delete(f.model, name)
			continue
		case n == 1:
			m.hidden = !m.hidden
			t.SetHidden(r, m.hidden)
		case n < 5 && f.Teams:
			m.words[f.Team] = f.word(4)
			t.SetTeam(r, m.words[f.Team])
		default:
			f.arrivals++
			m.words[0], m.words[1], m.words[textField], m.words[f.Arrival] = f.word(30)<<50, f.word(8), 0, f.arrivals
			m.text = "text of " + name
			t.Move(r, m.words)
			t.SetText(r, 0, m.text)
		}
		f.model[name] = m
	}
}

func (f *fixture) sorted(x Index) []modelRow {
	rows := slices.DeleteFunc(slices.Collect(maps.Values(f.model)), func(m modelRow) bool {
		return m.hidden || x == ByTeam && !f.inTeam(m.words)
	})
	slices.SortFunc(rows, func(a, b modelRow) int {
		return cmp.Or(f.orders[x].Compare(a.words, b.words), cmp.Compare(a.name, b.name))
	})
	return rows
}

func (f *fixture) check(rows Rows) {
	f.Helper()
	for _, x := range []Index{All, ByTeam} {
		want, got := f.sorted(x), make([]Row, rows.Len(x))
		rows.Fill(x, got, 0)
		if len(got) != len(want) {
			f.Fatalf("index %d has %d rows, want %d", x, len(got), len(want))
		}
		groups, start := 0, 0
		for i, m := range want {
			if i == 0 || !f.sameGroup(x, want[i-1].words, m.words) {
				groups, start = groups+1, i
			}
			r, found := rows.Find([]byte(m.name))
			position, _ := rows.Position(x, r)
			switch {
			case !found || r != got[i] || position != i || string(rows.Name(r)) != m.name:
				f.Fatalf("index %d has %s at %d, want %s", x, rows.Name(got[i]), i, m.name)
			case !slices.Equal(rows.Words(r, make([]int64, f.Width)), m.words) || rows.Text(r, 0) != m.text:
				f.Fatalf("the values of %s are wrong", m.name)
			case rows.Seek(x, Probe{Words: m.words, Terms: Whole, Name: []byte(m.name), After: true}) != i+1:
				f.Fatalf("Seek misses %s", m.name)
			case f.Dense > 0 && (rows.Groups(x, i) != groups || rows.Seek(x, Probe{Words: m.words, Terms: f.Dense}) != start):
				f.Fatalf("%s is not in group %d, which starts at %d", m.name, groups, start)
			}
		}
	}
}

// roundTrip has load read what save wrote.
func (f *fixture) roundTrip(save func(*wire.Encoder), load func(*wire.Decoder)) {
	var stored bytes.Buffer
	e := wire.NewEncoder(&stored)
	save(e)
	if e.Flush() != nil {
		f.Fatal(e.Err())
	}
	d := wire.NewDecoder(&stored)
	load(d)
	if d.Finish() != nil {
		f.Fatal(d.Err())
	}
}

func TestSnapshotLoadsAsOfItsInstant(t *testing.T) {
	eachShape(t, func(f *fixture, frozen *Table) {
		f.epochs.Freeze(new(paged.Reader), frozen)
		live, then := frozen.Fork(), maps.Clone(f.model)
		f.churn(live)
		f.check(live)

		var loaded *Table
		f.roundTrip(func(e *wire.Encoder) { f.SaveTable(e, frozen) }, func(d *wire.Decoder) { loaded = f.LoadTable(d, &f.epochs) })
		f.model = then
		f.check(loaded)
		f.churn(loaded)
		f.check(loaded)
	})
}

func TestClosedRowsUnderErasingPackingAndLoading(t *testing.T) {
	eachShape(t, func(f *fixture, table *Table) {
		closed := table.Close()
		erase := func(round int) {
			for i, m := range f.sorted(All) {
				switch f.random.IntN(6) {
				case 0:
					delete(f.model, m.name)
					closed = closed.Erase(&f.epochs, []byte(m.name), nil)
				case 1:
					if f.Ties == TiesMember {
						continue // the row keeps its position, which the model would not give it
					}
					delete(f.model, m.name)
					old := m.name
					m.name, m.text, m.words = "alias"+strconv.Itoa(round*10000+i), "", slices.Clone(m.words)
					m.words[textField], f.model[m.name] = number.Unset, m
					closed = closed.Erase(&f.epochs, []byte(old), []byte(m.name))
				}
			}
			f.check(closed.Rows())
		}
		erase(0)
		open := closed.Memory()
		closed.Base().Compact(func() bool { return false })
		f.check(closed.Rows())
		if closed.Memory() >= open {
			f.Errorf("packed rows take %d bytes, open ones %d", closed.Memory(), open)
		}
		erase(1)
		f.roundTrip(func(e *wire.Encoder) { f.SaveClosed(e, closed, closed.Rows()) }, func(d *wire.Decoder) { closed = f.LoadClosed(d) })
		erase(2)
	})
}

func TestCarryStartsEveryRowAtZeroInTheOldOrder(t *testing.T) {
	f := &fixture{T: t, Layout: NewLayout(shapes["carry"]), model: map[string]modelRow{}, random: rand.New(rand.NewPCG(3, 4))}
	table := New(f.Layout, &f.epochs)
	for range 3 {
		f.churn(table)
		closed, next, ended := table.Close(), table.Carry(), maps.Clone(f.model)
		positions := map[string]int64{}
		for i, m := range f.sorted(All) {
			positions[m.name] = int64(i)
		}
		for name, m := range f.model {
			m.words = slices.Clone(m.words)
			m.words[0], m.words[f.Previous] = 0, positions[name]
			if m.hidden {
				m.words[f.Previous] = number.Unset
			}
			f.model[name] = m
		}
		f.check(closed.Carried())
		f.check(next)
		f.churn(next)
		f.check(next)

		f.model, ended = ended, f.model
		f.check(closed.Rows())
		table, f.model = next, ended
	}
}

func TestCarryOfALargeTable(t *testing.T) {
	f := &fixture{T: t, Layout: NewLayout(shapes["carry"]), model: map[string]modelRow{}}
	table := New(f.Layout, &f.epochs)
	for i := range int64(worthSharing + 1) {
		name := strconv.FormatInt(i, 10)
		table.Insert([]byte(name), []int64{i, 1, number.Unset, i, number.Unset}, false)
		f.model[name] = modelRow{name: name, words: []int64{0, 1, number.Unset, i, worthSharing - i}}
	}
	f.epochs.Freeze(new(paged.Reader), table)
	f.check(table.Carry())
}
