package narrow

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
)

func TestWidths(t *testing.T) {
	for word, want := range map[int64]uint8{
		0: 0, math.MinInt64: 1, 127: 1, -127: 1, 128: 2, 1<<23 - 1: 3, -1 << 23: 4, math.MaxInt64: 8, -math.MaxInt64: 8,
	} {
		if code := encode(word); widthOf(code) != want || decode(code) != word {
			t.Errorf("%d takes %d bytes and comes back as %d, want %d bytes", word, widthOf(code), decode(code), want)
		}
	}
}

const testWords = 3

type modelRow struct {
	head  []byte
	words [testWords]int64
}

func checkPage(t *testing.T, p *Page, want []modelRow) {
	t.Helper()
	if p.Len() != len(want) {
		t.Fatalf("%d rows, want %d", p.Len(), len(want))
	}
	for row, w := range want {
		p.Touch(row)
		got := p.Load(row, make([]int64, testWords))
		if !slices.Equal(got, w.words[:]) || p.Word(row, 1) != w.words[1] || !bytes.HasPrefix(p.Head(row), w.head) {
			t.Fatalf("row %d has words %v, want %v and head %v", row, got, w.words, w.head)
		}
	}
}

func TestAgainstASlice(t *testing.T) {
	for seed := range uint64(40) {
		var epochs paged.Epochs
		var reader paged.Reader
		var model, then []modelRow
		random, p := rand.New(rand.NewPCG(seed, 1)), NewPage(testWords)
		frozen := new(p)
		for step := range 300 {
			word := func() int64 { // of more bits as the steps go on
				if random.IntN(20) == 0 {
					return math.MinInt64
				}
				return int64(random.Uint64()) >> (63 - random.IntN(1+step*63/299))
			}
			row := random.IntN(max(len(model), 1))
			switch choice := random.IntN(12); {
			case len(model) == 0 || choice < 3 && step < 200:
				row = random.IntN(len(model) + 1)
				p.Insert(&epochs, row)
				model = slices.Insert(model, row, modelRow{})
			case choice < 4:
				p.Delete(&epochs, row)
				p.Trim(&epochs)
				model = slices.Delete(model, row, row+1)
			case choice < 5 && seed%2 == 0:
				model[row].head = bytes.Repeat([]byte{byte(step)}, random.IntN(1+step/10))
				p.SetHead(&epochs, row, model[row].head)
			case choice < 6:
				reader.Release()
				frozen, then = new(p), slices.Clone(model)
				epochs.Freeze(&reader, frozen)
			case choice < 9:
				i := random.IntN(testWords)
				model[row].words[i] = word()
				p.SetWord(&epochs, row, i, model[row].words[i])
			default:
				model[row].words = [...]int64{word(), word(), word()}
				p.Store(&epochs, row, model[row].words[:])
			}
			checkPage(t, &p, model)
			checkPage(t, frozen, then)
		}
		reader.Release()
	}
}

func TestOneWidePageDoesNotWidenTheNext(t *testing.T) {
	var epochs paged.Epochs
	usual, odd := NewPage(2), NewPage(2)
	usual.Insert(&epochs, 0)
	usual.Store(&epochs, 0, []int64{1000, 1})
	odd.Insert(&epochs, 0)
	odd.Store(&epochs, 0, []int64{1000, math.MaxInt64})
	if next := NewPageAfter(&usual, &odd); next.rowBytes != 3 {
		t.Errorf("the next page has rows of %d bytes, want 3", next.rowBytes)
	}
}
