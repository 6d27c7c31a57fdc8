package skiplist

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	peer "github.com/huandu/skiplist"

	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
)

// An entry is ordered by its key, and then by a serial number that only the
// owner knows.
type entry struct {
	key    uint64
	serial int
	place  Place
	marked bool
}

func compare(a, b *entry) int {
	return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.serial, b.serial))
}

// A fixture owns a List's rows, and keeps them in an independent skip list too.
type fixture struct {
	*testing.T
	list   List
	rows   []*entry
	oracle *peer.SkipList
	random *rand.Rand
}

func newFixture(t *testing.T, epochs *paged.Epochs) *fixture {
	order := peer.GreaterThanFunc(func(a, b any) int { return compare(a.(*entry), b.(*entry)) })
	return &fixture{T: t, list: New(epochs), oracle: peer.New(order), random: rand.New(rand.NewPCG(1, 2))}
}

func (f *fixture) Before(a, b Row) bool     { return compare(f.rows[a], f.rows[b]) < 0 }
func (f *fixture) Touch(Candidates)         {}
func (f *fixture) Key(row Row) uint64       { return f.rows[row].key }
func (f *fixture) Placed(row Row, at Place) { f.rows[row].place = at }

func (f *fixture) add(key uint64) (*entry, Row) {
	e := &entry{key: key, serial: f.random.Int(), marked: f.random.IntN(3) == 0}
	f.rows = append(f.rows, e)
	f.oracle.Set(e, nil)
	return e, Row(len(f.rows) - 1)
}

func (f *fixture) insert(key uint64) {
	e, row := f.add(key)
	f.list.Mark(f.list.Insert(f, key, row), e.marked)
}

func (f *fixture) move(row Row, key uint64) {
	e := f.rows[row]
	f.oracle.Remove(e)
	e.key = key
	f.oracle.Set(e, nil)
	f.list.Mark(e.place, false)
	f.list.Mark(f.list.Move(f, e.place, key, row), e.marked)
}

// delete gives the row's number to the last row, as a dict does.
func (f *fixture) delete(row Row) {
	e, last := f.rows[row], len(f.rows)-1
	f.oracle.Remove(e)
	f.list.Mark(e.place, false)
	f.list.Delete(f, e.place)
	f.rows[row], f.rows = f.rows[last], f.rows[:last]
	if int(row) < last {
		f.list.Renumber(f.rows[row].place, row)
	}
}

func order(l *List) []Row {
	rows := make([]Row, l.Len())
	l.Fill(rows, 0)
	return rows
}

// check compares every read of the List with a sort, and the sort with the oracle.
func (f *fixture) check() {
	f.Helper()
	l, sorted := &f.list, slices.SortedFunc(slices.Values(f.rows), compare)
	rows, marks, next := order(l), 0, f.oracle.Front()
	if len(rows) != len(sorted) {
		f.Fatalf("%d rows, want %d", len(rows), len(sorted))
	}
	for i, e := range sorted {
		if e.marked {
			marks++
		}
		before, hasBefore := l.Prev(e.place)
		after, hasAfter := l.Next(e.place)
		switch {
		case f.rows[rows[i]] != e || next.Key().(*entry) != e || l.At(i) != rows[i]:
			f.Fatalf("the wrong row is at %d", i)
		case l.Position(e.place) != i:
			f.Fatalf("Position = %d, want %d", l.Position(e.place), i)
		case l.Seek(e.key, func(r Row) bool { return compare(f.rows[r], e) < 0 }) != i:
			f.Fatalf("Seek misses position %d", i)
		case l.Marks(i) != marks || l.Marked(e.place) != e.marked:
			f.Fatalf("Marks(%d) = %d, want %d", i, l.Marks(i), marks)
		case hasBefore != (i > 0) || hasBefore && before != rows[i-1]:
			f.Fatalf("the wrong row is before %d", i)
		case hasAfter != (i+1 < len(rows)) || hasAfter && after != rows[i+1]:
			f.Fatalf("the wrong row is after %d", i)
		}
		next = next.Next()
	}
	if err := f.checkInvariants(); err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) checkInvariants() error {
	return f.list.Check(f, func(r Row) Place { return f.rows[r].place })
}

func TestCheckFindsDamage(t *testing.T) {
	for name, damage := range map[string]func(*List){
		"a count":          func(l *List) { l.blocks.Edit(l.root).counts[1]++ },
		"a count of marks": func(l *List) { l.blocks.Edit(l.root).marks[1]++ },
		"the length":       func(l *List) { l.n-- },
		"a flag":           func(l *List) { l.heads.Edit(0).ends = 0 },
		"a key":            func(l *List) { l.keys.Edit(1)[l.heads.At(1).order[2]]++ },
		"the order":        func(l *List) { slices.Reverse(l.heads.Edit(1).order[1:3]) },
	} {
		f := newFixture(t, new(paged.Epochs))
		for range 300 {
			f.insert(f.random.Uint64())
		}
		damage(&f.list)
		if f.checkInvariants() == nil {
			t.Errorf("Check misses damage to %s", name)
		}
	}
}

var shapes = map[string]func(random *rand.Rand, step int) uint64{
	"random":   func(r *rand.Rand, _ int) uint64 { return r.Uint64() },
	"all tied": func(*rand.Rand, int) uint64 { return 7 },
	"extremes": func(r *rand.Rand, _ int) uint64 { return math.MaxUint64 - 1 + r.Uint64N(4) },
	"rising":   func(_ *rand.Rand, step int) uint64 { return uint64(step) },
	"falling":  func(_ *rand.Rand, step int) uint64 { return uint64(1<<40 - step) },
}

func TestAgainstASortAndAnotherSkipList(t *testing.T) {
	for name, key := range shapes {
		t.Run(name, func(t *testing.T) {
			f, step := newFixture(t, new(paged.Epochs)), 0
			for round, size := range []int{3, 60, 9000, 8000, 500, 7000, 0, 100} {
				for ; len(f.rows) != size; step++ {
					switch growing := len(f.rows) < size; {
					case len(f.rows) == 0 || growing == (f.random.IntN(4) > 0):
						f.insert(key(f.random, step))
					case f.random.IntN(4) == 0:
						f.move(Row(f.random.IntN(len(f.rows))), key(f.random, step))
					case round%2 == 0:
						f.delete(Row(f.random.IntN(len(f.rows))))
					default: // a range, which empties blocks whose neighbours are full
						f.delete(f.list.At(len(f.rows) / 3))
					}
				}
				f.check()
				if round == 4 && (name == "random" || name == "extremes") {
					f.list.DropKeys()
				}
			}
		})
	}
}

func TestLoadedListOfThreeLevelsShrinksToOne(t *testing.T) {
	f := newFixture(t, new(paged.Epochs))
	loader := f.list.Load()
	for key := range uint64(120000) {
		e, row := f.add(key)
		e.place = loader.Append(key, row, e.marked)
	}
	loader.Finish()
	f.check()
	if f.list.height != 3 {
		t.Fatalf("height %d, want 3", f.list.height)
	}
	full := f.list.Memory()
	for len(f.rows) > 12000 {
		f.delete(Row(f.random.IntN(len(f.rows))))
	}
	f.check()
	if f.list.Memory() > full/4 {
		t.Errorf("a tenth of the rows take %d bytes of %d", f.list.Memory(), full)
	}
	for len(f.rows) > 5 {
		f.delete(Row(f.random.IntN(len(f.rows))))
	}
	f.check()
	if f.list.height != 0 {
		t.Errorf("five rows have height %d", f.list.height)
	}
}

func TestPackedListIsSmallAndTakesWrites(t *testing.T) {
	const rows = 20000
	f := newFixture(t, new(paged.Epochs))
	loader := f.list.LoadPacked(f)
	for key := range uint64(rows) {
		e, row := f.add(key)
		e.place = loader.Append(key, row, e.marked)
	}
	loader.Finish()
	if f.list.Memory() > 8*rows {
		t.Errorf("%d rows take %d bytes", rows, f.list.Memory())
	}
	for range 1000 {
		f.move(Row(f.random.IntN(rows)), f.random.Uint64N(rows))
	}
	f.check()
}

func TestStampChangesWithItsEndAndSeldomOtherwise(t *testing.T) {
	const steps = 6000
	f := newFixture(t, new(paged.Epochs))
	atEnd := func(end End) (entries []entry) {
		rows := make([]Row, min(StampRows, f.list.Len()))
		f.list.Fill(rows, int(end)*(f.list.Len()-len(rows)))
		for _, r := range rows {
			entries = append(entries, entry{key: f.rows[r].key, serial: f.rows[r].serial})
		}
		return entries
	}
	var stamps [2]Stamp
	var seen [2][]entry
	needless := 0
	for step := range steps {
		switch n := len(f.rows); {
		case step < steps*2/3:
			f.insert(f.random.Uint64())
		case step%3 == 0:
			f.move(Row(f.random.IntN(n)), f.random.Uint64())
		default: // the ends are eaten away
			f.delete(f.list.At(step / 300 % 2 * (n - 1)))
		}
		for end := range Tail + 1 {
			stamp, entries := f.list.Stamp(end), atEnd(end)
			switch same := slices.Equal(entries, seen[end]); {
			case !same && stamp == stamps[end]:
				t.Fatalf("step %d changed end %d and not its stamp", step, end)
			case same && stamp != stamps[end]:
				needless++
			}
			stamps[end], seen[end] = stamp, entries
		}
	}
	if needless > steps/4 {
		t.Errorf("%d steps changed a stamp needlessly %d times", steps, needless)
	}
	f.list.Rewritten(f.rows[f.list.At(StampRows-1)].place)
	clone := f.list.Clone(new(paged.Epochs))
	if f.list.Stamp(Head) == stamps[Head] || f.list.Stamp(Tail) != stamps[Tail] || clone.Stamp(Tail) == stamps[Tail] {
		t.Error("a rewritten row must change the stamp of its end alone, and a clone must have stamps of its own")
	}
}

func TestLeavesAreWellFilled(t *testing.T) {
	for shape, least := range map[string]int{"rising": leafSize - 2, "falling": leafSize - 2, "random": leafSize * 3 / 4} {
		f := newFixture(t, new(paged.Epochs))
		for step := range 10000 {
			f.insert(shapes[shape](f.random, step))
		}
		if fill := f.list.Len() / f.list.heads.Len(); fill < least {
			t.Errorf("%s keys leave %d rows in a leaf", shape, fill)
		}
	}
}

func TestFrozenCopyKeepsItsOrder(t *testing.T) {
	var epochs paged.Epochs
	f := newFixture(t, &epochs)
	for range 8000 {
		f.insert(f.random.Uint64())
	}
	frozen, want := f.list, order(&f.list)
	epochs.Freeze(new(paged.Reader), &frozen)
	for range 7000 {
		f.delete(Row(f.random.IntN(len(f.rows))))
	}
	for range 9000 {
		f.insert(f.random.Uint64())
	}
	f.check()
	if !slices.Equal(order(&frozen), want) {
		t.Error("the frozen copy has changed")
	}
}
