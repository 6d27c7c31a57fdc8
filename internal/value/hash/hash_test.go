package hash

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A modelled hash is changed together with a map.
type modelled struct {
	*Hash
	model map[string]string
}

// change makes n random changes among the given number of names.
func (m modelled) change(t *testing.T, random *rand.Rand, n, names, longest int) {
	t.Helper()
	for range n {
		i := random.IntN(names)
		name := fmt.Sprint(i, strings.Repeat("n", i%3*longest/3))
		want, had := m.model[name]
		if got, ok := m.Get([]byte(name)); ok != had || string(got) != want {
			t.Fatalf("Get(%q) = %q, %v; want %q, %v", name, got, ok, want, had)
		}
		if random.IntN(3) == 0 {
			delete(m.model, name)
			if m.Remove([]byte(name)) != had {
				t.Fatalf("Remove(%q) = %v", name, !had)
			}
			continue
		}
		m.model[name] = strings.Repeat(string(rune('a'+random.IntN(26))), random.IntN(2)*random.IntN(longest))
		if m.Put([]byte(name), []byte(m.model[name])) == had {
			t.Fatalf("Put(%q) = %v", name, had)
		}
	}
}

func (m modelled) verify(t *testing.T) {
	t.Helper()
	got := map[string]string{}
	for entry := range m.All {
		if at := m.At(len(got)); !bytes.Equal(at.Name, entry.Name) {
			t.Fatalf("At(%d) is %q, but All gives %q", len(got), at.Name, entry.Name)
		}
		got[string(entry.Name)] = string(entry.Value)
	}
	if m.Len() != len(m.model) || !maps.Equal(got, m.model) {
		t.Fatalf("the hash has %d entries %v, want %v", m.Len(), got, m.model)
	}
}

func saved(t *testing.T, h *Hash) []byte {
	t.Helper()
	var out bytes.Buffer
	e := wire.NewEncoder(&out)
	h.Save(e)
	if err := e.Flush(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// eachShape runs a test on hashes that stay packed, and that outgrow it.
func eachShape(t *testing.T, test func(t *testing.T, m modelled, change func(modelled, uint64))) {
	for name, shape := range map[string]struct{ names, longest int }{
		"packed": {40, 20}, "long values": {40, 400}, "at the edge": {190, 20}, "many pages": {6000, 60},
	} {
		t.Run(name, func(t *testing.T) {
			change := func(m modelled, seed uint64) {
				m.change(t, rand.New(rand.NewPCG(seed, 0)), 5*shape.names, shape.names, shape.longest)
			}
			m := modelled{New(), map[string]string{}}
			change(m, 1)
			test(t, m, change)
		})
	}
}

func TestForkAndCloneLeaveTheOriginalAlone(t *testing.T) {
	eachShape(t, func(t *testing.T, m modelled, change func(modelled, uint64)) {
		if epochs := m.Epochs(); epochs != nil {
			epochs.Freeze(new(paged.Reader), m.Hash)
		}
		clone := modelled{m.Clone(), maps.Clone(m.model)}
		change(clone, 3)
		clone.verify(t)
		fork := modelled{m.Fork(), maps.Clone(m.model)}
		change(fork, 2)
		fork.verify(t)
		m.verify(t)
	})
}

func TestLoadedHashGoesOnLikeTheOriginal(t *testing.T) {
	eachShape(t, func(t *testing.T, m modelled, change func(modelled, uint64)) {
		d := wire.NewDecoder(iotest.OneByteReader(bytes.NewReader(saved(t, m.Hash))))
		loaded := modelled{Load(d), maps.Clone(m.model)}
		if err := d.Finish(); err != nil {
			t.Fatal(err)
		}
		change(m, 2)
		change(loaded, 2)
		loaded.verify(t)
		if !bytes.Equal(saved(t, m.Hash), saved(t, loaded.Hash)) {
			t.Error("the same changes led to another order")
		}
	})
}

func TestLoadRefusesDamage(t *testing.T) {
	for name, data := range map[string]string{
		"empty":        "\x00\x00",
		"a name twice": "\x00\x04\x02a\x00\x02a\x00",
		"cut short":    "\x00\x04\x02a\x00",
	} {
		d := wire.NewDecoder(strings.NewReader(data))
		LoadSet(d)
		if err := d.Finish(); !errors.Is(err, fault.ErrDamaged) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestSmallHashKeepsTheOrderOfInsertion(t *testing.T) {
	h := New()
	for _, name := range []string{"c", "x", "a", "b", "c"} {
		h.Put([]byte(name), bytes.Repeat([]byte("v"), h.Len()))
	}
	h.Remove([]byte("x"))
	var names []string
	h.Scan(0, 1, func(entry Entry) { names = append(names, string(entry.Name)) })
	if want := []string{"c", "a", "b"}; !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
}

func TestMemoryFollowsTheEntries(t *testing.T) {
	const n, valueBytes = 20000, 64
	h, s := New(), NewSet()
	for i := range n {
		h.Put(fmt.Append(nil, i), make([]byte, valueBytes))
		s.Put(fmt.Append(nil, i), nil)
	}
	full := h.Memory()
	if s.large.values.Len() != 0 || full < s.Memory()+n*valueBytes {
		t.Errorf("the hash takes %d bytes and the set %d: only the hash must pay for values", full, s.Memory())
	}
	for i := 1; i < n; i++ {
		h.Remove(fmt.Append(nil, i))
	}
	if h.Memory() > full/100 {
		t.Errorf("one entry takes %d bytes, where %d took %d", h.Memory(), n, full)
	}
}
