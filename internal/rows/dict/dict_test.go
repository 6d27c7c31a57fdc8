package dict

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
)

// name returns names that are stored in each of the ways, and at the
// bounds between them.
func name(n int) []byte {
	switch n % 11 {
	case 1:
		return fmt.Appendf(nil, "%08x-0000-4000-a000-%012x", n, n)
	case 2:
		return fmt.Appendf(nil, "%0*X", 10+n%30, n)
	}
	digits := strconv.Itoa(n)
	length := [...]int{0, 0, 0, maxInline, maxInline + 1, 40, 100}[n%7]
	if n%997 == 0 {
		length = ownPageBytes + n%3
	}
	return []byte(strings.Repeat("x", max(0, length-len(digits))) + digits)
}

func checkFinds(t *testing.T, d *Dict, want map[string]int64) {
	t.Helper()
	if d.Len() != len(want) {
		t.Fatalf("%d rows, want %d", d.Len(), len(want))
	}
	if err := d.Check(); err != nil {
		t.Fatal(err)
	}
	for member, word := range want {
		if id, ok := d.Find([]byte(member)); !ok || d.Word(id, 0) != word {
			t.Fatalf("row %q is missing or wrong", member)
		}
	}
}

// churn adds, changes and removes rows, removing with the given odds in 10.
func churn(t *testing.T, d *Dict, model map[string]int64, random *rand.Rand, steps, removing int) {
	t.Helper()
	for range steps {
		if d.Len() > 0 && random.IntN(10) < removing {
			id := ID(random.IntN(d.Len()))
			gone := string(d.Name(id, nil))
			delete(model, gone)
			moved := d.Remove(id)
			if _, found := d.Find([]byte(gone)); found || moved != (int(id) < d.Len()) {
				t.Fatalf("after removing %q: found %v, moved %v", gone, found, moved)
			}
			continue
		}
		member, word := name(random.IntN(50000)), random.Int64()>>random.IntN(64)
		id, added := d.Ensure(member)
		if _, had := model[string(member)]; had == added {
			t.Fatalf("Ensure(%q) added: %v", member, added)
		}
		d.SetWord(id, 0, word)
		model[string(member)] = word
	}
}

func TestAgainstAMap(t *testing.T) {
	var epochs paged.Epochs
	d, model, random := NewPacking(&epochs, 1), map[string]int64{}, rand.New(rand.NewPCG(1, 2))
	for _, removing := range []int{1, 2, 5, 9, 9, 1, 10} {
		var reader paged.Reader
		frozen, then := d, maps.Clone(model)
		epochs.Freeze(&reader, &frozen)
		churn(t, &d, model, random, 10000, removing)
		checkFinds(t, &frozen, then)
		reader.Release()
		churn(t, &d, model, random, 5000, removing)
		checkFinds(t, &d, model)
	}
}

func TestVacatingAndRenamingKeepTheOtherIDs(t *testing.T) {
	for _, most := range []int{unindexedRows, unindexedRows + 2, 1500} {
		d, ids, random := NewPacking(new(paged.Epochs), 1), map[string]ID{}, rand.New(rand.NewPCG(9, 10))
		for range 10 * most {
			member, other := name(random.IntN(most)), name(random.IntN(most))
			id, has := ids[string(member)]
			_, hasOther := ids[string(other)]
			delete(ids, string(member))
			switch {
			case !has:
				id = d.Add(member)
				if d.Word(id, 0) != 0 {
					t.Fatalf("new row %d has the word %d", id, d.Word(id, 0))
				}
				d.SetWord(id, 0, int64(id)+1)
				ids[string(member)] = id
			case hasOther:
				d.Vacate(id)
			default:
				d.Rename(id, other)
				ids[string(other)] = id
			}
		}
		want := map[string]int64{}
		for member, id := range ids {
			want[member] = int64(id) + 1
		}
		checkFinds(t, &d, want)
		d.Scan(0, most, func(id ID) { delete(want, string(d.Name(id, nil))) })
		if len(want) > 0 || int(d.Limit()) > most {
			t.Errorf("a scan missed %d rows, and %d names have used %d IDs", len(want), most, d.Limit())
		}
	}
}

func TestCloneLeavesTheOriginal(t *testing.T) {
	d, model, random := NewPacking(new(paged.Epochs), 1), map[string]int64{}, rand.New(rand.NewPCG(3, 4))
	churn(t, &d, model, random, 5000, 1)
	clone, changed := d.Clone(new(paged.Epochs)), maps.Clone(model)
	churn(t, &clone, changed, random, 8000, 1)
	churn(t, &clone, changed, random, 12000, 9)
	checkFinds(t, &clone, changed)
	checkFinds(t, &d, model)
}

func TestMemoryComesBack(t *testing.T) {
	d, random := NewPacking(new(paged.Epochs), 1), rand.New(rand.NewPCG(5, 6))
	for n := range 100000 {
		d.Add(name(n))
	}
	full := d.Memory()
	for d.Len() > 10000 {
		d.Remove(ID(random.IntN(d.Len())))
	}
	if d.Memory() > full/5 {
		t.Errorf("a tenth of the rows take %d bytes of %d", d.Memory(), full)
	}
}

func TestScanMeetsEveryRowThatStays(t *testing.T) {
	d, random := NewPacking(new(paged.Epochs), 0), rand.New(rand.NewPCG(7, 8))
	owed := map[string]bool{}
	for n := range 3000 {
		d.Add(name(n))
		owed[string(name(n))] = true
	}
	for cursor, next := uint64(0), 3000; ; next++ {
		if cursor = d.Scan(cursor, 7, func(id ID) { delete(owed, string(d.Name(id, nil))) }); cursor == 0 {
			break
		}
		d.Add(name(next))
		for range 4 {
			id := ID(random.IntN(d.Len()))
			delete(owed, string(d.Name(id, nil)))
			d.Remove(id)
		}
	}
	if len(owed) > 0 {
		t.Errorf("the scan missed %d rows", len(owed))
	}
}

func TestScanGoesOnInAnotherDict(t *testing.T) {
	const shared, count = 3000, 10
	// The two have the shared names under other IDs, and indexes of other depths.
	dicts := []Dict{NewPacking(new(paged.Epochs), 0), NewPacking(new(paged.Epochs), 0)}
	for n := range shared {
		dicts[0].Add(name(n))
	}
	for n := 10*shared - 1; n >= 0; n-- {
		dicts[1].Add(name(n))
	}
	met := map[string]int{}
	for call, cursor := 0, uint64(0); call == 0 || cursor != 0; call++ {
		d, rows := &dicts[call%2], 0
		cursor = d.Scan(cursor, count, func(id ID) { met[string(d.Name(id, nil))]++; rows++ })
		if rows > 5*count || rows < count && cursor != 0 {
			t.Fatalf("a call for %d rows visited %d", count, rows)
		}
	}
	for n := range shared {
		if times := met[string(name(n))]; times != 1 {
			t.Fatalf("the scan met %q %d times", name(n), times)
		}
	}
}

func TestScanEndsAtACursorThatItNeverGave(t *testing.T) {
	d := NewPacking(new(paged.Epochs), 0)
	d.Add(name(1))
	for _, cursor := range []uint64{hashes, hashes + 5, 1<<64 - 1} {
		if next := d.Scan(cursor, 10, func(ID) { t.Errorf("cursor %d led to a row", cursor) }); next != 0 {
			t.Errorf("cursor %d led to %d", cursor, next)
		}
	}
}

func TestLoaderIndexesRowsAndFindsRepeats(t *testing.T) {
	for _, repeat := range []int{-1, 0, 4999} {
		d := NewPacking(new(paged.Epochs), 0)
		loader := d.Loader()
		for n := range 5000 {
			loader.Append(name(n))
		}
		if repeat >= 0 {
			loader.Append(name(repeat))
		}
		if distinct := loader.Finish(); distinct != (repeat < 0) {
			t.Errorf("with row %d repeated, Finish() = %v", repeat, distinct)
		}
		for n := range 5000 {
			if id, ok := d.Find(name(n)); !ok || id != ID(n) {
				t.Fatalf("Find(%q) = %d, %v", name(n), id, ok)
			}
		}
	}
}
