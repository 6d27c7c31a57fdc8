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

// The rows of these tests have two terms, a text, and a field to group by.
const textField, groupField, fields = 2, 3, 4

var (
	terms  = sortkey.Order{{Word: 0, Desc: true}, {Word: 1}}
	groups = []Group{{Word: groupField}, {Word: OwnWord, Named: true, Listed: true}}
	shapes = map[string]Shape{
		"first":  {Fields: fields, Texts: []int{textField}, Terms: terms},
		"groups": {Fields: fields, Texts: []int{textField}, Terms: terms, Ties: TiesMember, Dense: 2, Groups: groups},
		"carry":  {Fields: fields, Texts: []int{textField}, Terms: terms, Ties: TiesLast, Dense: 1, Carry: 1, Groups: groups[:1]},
	}
)

type modelRow struct {
	name, sortName, text string
	words                []int64
	unranked             bool
}

// A fixture is a Table, and a model of its rows by name.
type fixture struct {
	*testing.T
	*Layout
	table      Table
	groupNames *Roster
	epochs     *paged.Epochs
	named      bool
	members    int

	model    map[string]modelRow
	random   *rand.Rand
	arrivals int64
}

// eachTable runs a test on each shape and kind of Rows. The smaller size keeps an
// index near fewRows, so that it changes its form.
func eachTable(t *testing.T, test func(*fixture)) {
	for name, shape := range shapes {
		for _, named := range []bool{false, true} {
			for _, members := range []int{fewRows * 5 / 4, 900} {
				t.Run(name+"/named="+strconv.FormatBool(named)+"/"+strconv.Itoa(members), func(t *testing.T) {
					f := &fixture{T: t, Layout: NewLayout(shape), epochs: new(paged.Epochs), named: named, members: members}
					f.model, f.random, f.groupNames = map[string]modelRow{}, rand.New(rand.NewPCG(1, 2)), NewRoster(f.epochs, 0)
					for _, group := range []string{"a", "b", "c", "d"} {
						f.groupNames.Ensure([]byte(group))
					}
					f.table = f.newTable()
					f.churn()
					test(f)
				})
			}
		}
	}
}

func (f *fixture) newTable() Table {
	if f.named {
		return Table{Rows: NewNamed(f.Layout, f.epochs), GroupNames: f.groupNames}
	}
	return Table{Rows: NewNumbered(f.Layout, f.epochs), Roster: NewRoster(f.epochs, 0), GroupNames: f.groupNames}
}

func (f *fixture) word(n int64) int64 {
	if f.random.IntN(10) == 0 {
		return number.Unset
	}
	return f.random.Int64N(n)
}

func (f *fixture) insert(name string) modelRow {
	m := modelRow{name: name, sortName: name, words: slices.Repeat([]int64{number.Unset}, f.Width), unranked: f.random.IntN(9) == 0}
	f.arrivals++
	m.words[f.Arrival] = f.arrivals
	member := Named([]byte(name))
	f.table.Roster.Find(&member)
	f.table.Insert(&member, m.words, !m.unranked)
	return m
}

func (f *fixture) churn() {
	t := &f.table
	t.Rows = t.Own()
	for range 3 * f.members {
		name := "m" + strconv.Itoa(f.random.IntN(f.members))
		m, exists := f.model[name]
		if !exists {
			m = f.insert(name)
		}
		r, _ := t.Lookup([]byte(name))
		old := m.words
		m.words = slices.Clone(old)
		switch n := f.random.IntN(10); {
		case n == 0:
			t.Delete(r)
			delete(f.model, name)
			continue
		case n == 1:
			m.unranked = !m.unranked
			t.SetRanked(r, !m.unranked)
		case n < 5 && len(f.Groups) > 0:
			word := f.Groups[n%len(f.Groups)].Word
			m.words[word] = f.word(4)
			t.SetWord(r, word, m.words[word])
		default:
			f.arrivals++
			m.words[0], m.words[1], m.words[textField], m.words[f.Arrival] = f.word(30)<<50, f.word(8), 0, f.arrivals
			if n == 5 {
				m.words[groupField] = f.word(4)
			}
			m.text = "text of " + name
			t.Update(r, old, m.words)
			t.SetText(r, 0, m.text)
		}
		f.model[name] = m
	}
}

func (f *fixture) sorted(x Index) []modelRow {
	rows := slices.DeleteFunc(slices.Collect(maps.Values(f.model)), func(m modelRow) bool {
		return m.unranked || !f.belongs(x, m.words)
	})
	slices.SortFunc(rows, func(a, b modelRow) int {
		return cmp.Or(f.orders[x].Compare(a.words, b.words), cmp.Compare(a.sortName, b.sortName))
	})
	return rows
}

func (f *fixture) check(t Table) {
	f.Helper()
	if err := t.Check(); err != nil || t.Size() != len(f.model) {
		f.Fatalf("it has %d rows, want %d (%v)", t.Size(), len(f.model), err)
	}
	for name, m := range f.model {
		r, found := t.Lookup([]byte(name))
		if !found || string(t.Name(r, nil)) != name || t.Ranked(r) == m.unranked ||
			!slices.Equal(t.Words(r, new(Words)), m.words) || t.Text(r, 0) != m.text {
			f.Fatalf("the row of %s is missing or wrong", name)
		}
	}
	for x := range f.indexes() {
		f.checkIndex(&t, x)
	}
}

func (f *fixture) checkIndex(t *Table, x Index) {
	f.Helper()
	want, got := f.sorted(x), make([]Row, t.Len(x))
	if len(got) != len(want) {
		f.Fatalf("index %d has %d rows, want %d", x, len(got), len(want))
	}
	t.Fill(x, got, 0)
	ranks, start := 0, 0
	for i, m := range want {
		if i == 0 || !f.sameDenseRank(x, want[i-1].words, m.words) {
			ranks, start = ranks+1, i
		}
		position, _ := t.Position(x, got[i])
		switch {
		case position != i || string(t.Name(got[i], nil)) != m.name:
			f.Fatalf("index %d has %s at %d, want %s", x, t.Name(got[i], nil), i, m.name)
		case !t.lostNames() && t.Seek(x, Probe{Words: m.words, Terms: Whole, Name: []byte(m.sortName), After: true}) != i+1:
			f.Fatalf("Seek misses %s", m.name)
		case f.Dense > 0 && (t.DenseRanks(x, i) != ranks || t.Seek(x, Probe{Words: m.words, Terms: f.Dense}) != start):
			f.Fatalf("%s does not have dense rank %d, which starts at %d", m.name, ranks, start)
		}
	}
}

// reload returns what t is after saving and loading.
func (f *fixture) reload(t Table, closed bool) Table {
	var stored bytes.Buffer
	e := wire.NewEncoder(&stored)
	t.Save(e, closed, nil)
	if err := e.Flush(); err != nil {
		f.Fatal(err)
	}
	d, loaded := wire.NewDecoder(&stored), f.newTable()
	loaded.Load(d, closed)
	if err := d.Finish(); err != nil {
		f.Fatal(err)
	}
	return loaded
}

func TestFrozenRowsAndClonesStayAsTheyWere(t *testing.T) {
	eachTable(t, func(f *fixture) {
		frozen, then, other := f.table, maps.Clone(f.model), new(paged.Epochs)
		clone := Table{Rows: frozen.Clone(other), Roster: frozen.Roster.Clone(other), GroupNames: f.groupNames}
		var reader paged.Reader
		f.epochs.Freeze(&reader, nil)
		f.table.Roster = frozen.Roster.Fork()
		f.churn()
		f.check(f.table)

		f.model = then
		f.check(frozen)
		loaded := f.reload(frozen, false)
		reader.Release()
		for _, f.table = range []Table{clone, loaded} {
			f.model = maps.Clone(then)
			f.check(f.table)
			f.churn()
			f.check(f.table)
		}
	})
}

func TestCompactRowsTakeWrites(t *testing.T) {
	eachTable(t, func(f *fixture) {
		open := f.table.Memory()
		f.table.Compact()
		if closed := f.table.Memory(); f.members > 2*fewRows && closed >= open {
			f.Errorf("compact rows take %d bytes, open ones %d", closed, open)
		}
		for range 2 {
			f.churn()
			f.check(f.table)
			f.table = f.reload(f.table, true)
			f.check(f.table)
		}
		f.table.DeleteUnranked()
		maps.DeleteFunc(f.model, func(_ string, m modelRow) bool { return m.unranked })
		f.check(f.table)
	})
}

func (f *fixture) rename(r Row, m modelRow, alias string) {
	if !f.named {
		f.table.Roster.Rename(r, []byte(alias))
	}
	f.table.Renamed(r, []byte(alias))
	delete(f.model, m.name)
	m.name, m.text, m.words = alias, "", slices.Clone(m.words)
	m.words[textField], f.model[alias] = number.Unset, m
}

func TestOpenRowsSortByTheirNewNames(t *testing.T) {
	eachTable(t, func(f *fixture) {
		for i, m := range f.sorted(All) {
			if i%3 == 0 {
				r, _ := f.table.Lookup([]byte(m.name))
				m.sortName = strconv.Itoa(f.members - i)
				f.rename(r, m, m.sortName)
			}
		}
		f.check(f.table)
	})
}

func TestClosedRowsKeepTheirOrderAndOriginsUnderErasing(t *testing.T) {
	eachTable(t, func(f *fixture) {
		f.table.Compact()
		origins := map[int64]int{} // by arrival
		for i, m := range f.sorted(All) {
			origins[m.words[f.Arrival]] = i
		}
		for round := range 6 {
			for i, m := range f.sorted(All) {
				r, _ := f.table.Lookup([]byte(m.name))
				switch f.random.IntN(4) {
				case 0:
					f.table.Erase(r)
					delete(f.model, m.name)
				case 1:
					f.table.KeepOrder(r)
					f.rename(r, m, "alias"+strconv.Itoa(round*10000+i))
				}
			}
			if round == 2 {
				f.table = f.reload(f.table, true)
				f.table.editExtra().namesLost = true // even where the aliases happen to be in order
			}
			f.check(f.table)
			for i, m := range f.sorted(All) {
				if got, want := f.table.Origin(i), origins[m.words[f.Arrival]]; got != want {
					f.Fatalf("%s has origin %d, want %d", m.name, got, want)
				}
			}
		}
	})
}

func TestCarryStartsEveryRowAtZeroInTheOldOrder(t *testing.T) {
	eachTable(t, func(f *fixture) {
		if f.named || f.Carry == 0 {
			return
		}
		for range 3 {
			f.table.Compact()
			ended, then := f.table, maps.Clone(f.model)
			f.table.Rows = ended.Carry()
			positions := map[string]int64{}
			for i, m := range f.sorted(All) {
				positions[m.name] = int64(i)
			}
			for name, m := range f.model {
				m.words = slices.Clone(m.words)
				m.words[0], m.words[f.Previous] = 0, positions[name]
				if m.unranked {
					m.words[f.Previous] = number.Unset
				}
				f.model[name] = m
			}
			f.check(f.table)
			f.churn()
			f.check(f.table)

			f.model, then = then, f.model
			f.check(ended)
			f.model = then
		}
	})
}
