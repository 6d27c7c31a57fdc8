package paged

import (
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"
)

const width = 300 // 8 items in a page

func contents(a *Array[int64]) []int64 {
	var all []int64
	for i := range uint32(a.Len()) {
		if item := a.Item(i); item[0] != item[width-1] {
			return nil
		}
		all = append(all, *a.At(i))
	}
	return all
}

// allocations yields the address and the size of an Array's directory and pages.
func allocations(a *Array[int64]) iter.Seq2[unsafe.Pointer, int] {
	return func(yield func(unsafe.Pointer, int) bool) {
		more := yield(unsafe.Pointer(unsafe.SliceData(a.pages.Items)), a.pages.Memory())
		for _, page := range a.pages.Items {
			more = more && yield(unsafe.Pointer(&page.Items[0]), page.Memory())
		}
	}
}

func TestFrozenCopiesKeepTheirContentsAndAreCounted(t *testing.T) {
	type frozen struct {
		array  Array[int64]
		want   []int64
		reader *Reader
	}
	var (
		epochs Epochs
		model  []int64
		copies []frozen
	)
	a, random := New[int64](&epochs, width), rand.New(rand.NewPCG(1, 1))
	set := func(i uint32, v int64) {
		*a.Edit(i) = v
		a.EditItem(i)[width-1], model[i] = v, v
	}
	pinned := func() (bytes int) {
		for _, c := range copies {
			bytes += int(c.reader.Pinned())
		}
		return bytes
	}
	// onlyFrozen measures what pinned should count.
	onlyFrozen := func() (bytes int) {
		sizes := map[unsafe.Pointer]int{}
		for _, c := range copies {
			maps.Insert(sizes, allocations(&c.array))
		}
		for address := range allocations(&a) {
			delete(sizes, address)
		}
		for _, size := range sizes {
			bytes += size
		}
		return bytes
	}
	for step := range int64(20250) {
		growing := step/500%2 == 0
		switch n := random.IntN(100); {
		case (n == 0 || step > 20200 && step%10 == 0) && len(copies) < 3:
			c := frozen{a, slices.Clone(model), new(Reader)}
			epochs.Freeze(c.reader, &c.array)
			copies = append(copies, c)
		case n == 1 && len(copies) > 0:
			i := random.IntN(len(copies))
			if got := contents(&copies[i].array); !slices.Equal(got, copies[i].want) {
				t.Fatalf("step %d: a frozen copy has %v, want %v", step, got, copies[i].want)
			}
			copies[i].reader.Release()
			copies = slices.Delete(copies, i, i+1)
		case len(model) == 0 || growing == (n < 50) && n < 75:
			i := a.Push()
			model = append(model, 0)
			if slices.Max(a.Item(i)) != 0 {
				t.Fatalf("step %d: a new item is not zero", step)
			}
			set(i, step+1)
		case n < 75:
			i, last := random.IntN(len(model)), len(model)-1
			a.Remove(uint32(i))
			model[i], model = model[last], model[:last]
		default:
			set(uint32(random.IntN(len(model))), step+1)
		}
		if got := contents(&a); !slices.Equal(got, model) {
			t.Fatalf("step %d: got %v, want %v", step, got, model)
		}
		if got, want := pinned(), onlyFrozen(); got != want {
			t.Fatalf("step %d: %d bytes count as pinned, want %d", step, got, want)
		}
	}

	epochs.DropAll()
	a = Array[int64]{}
	for len(copies) > 0 {
		if got, want := pinned(), onlyFrozen(); got != want || Pinned() != int64(want) {
			t.Fatalf("with the array gone, %d bytes count as pinned, %d in all, want %d", got, Pinned(), want)
		}
		copies[0].reader.Release()
		copies = copies[1:]
	}
	if Pinned() != 0 || AnyFrozen() {
		t.Errorf("%d bytes are pinned without a reader", Pinned())
	}
}

func TestMemoryFollowsLength(t *testing.T) {
	a := New[int64](new(Epochs), 1)
	check := func() {
		t.Helper()
		if need := 8 * a.Len(); a.Memory() > min(4*need, need+2*pageBytes)+2048 {
			t.Fatalf("%d items take %d bytes", a.Len(), a.Memory())
		}
	}
	for range 100000 {
		a.Push()
		check()
	}
	for a.Len() > 0 {
		a.Remove(0)
		check()
	}
}

func TestCloneSharesNothing(t *testing.T) {
	a := New[int64](new(Epochs), width)
	for range 20 {
		a.Push()
	}
	clone := a.Clone(new(Epochs))
	*clone.Edit(3), *a.Edit(17) = 1, 2
	if *a.At(3) != 0 || *clone.At(17) != 0 {
		t.Error("a change shows in the other array")
	}
}
