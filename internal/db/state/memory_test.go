package state

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/value/hash"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

func liveHeap() int {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestMemoryIsCloseToWhatTheHeapHolds(t *testing.T) {
	const rowsInAll = 20000
	kinds := map[string]func() (Value, func(name []byte, i int)){
		"sorted set": func() (Value, func([]byte, int)) {
			s := zset.New()
			return s, func(name []byte, i int) { s.Put(name, float64(i*7919%1000)) }
		},
		"set": func() (Value, func([]byte, int)) {
			s := hash.NewSet()
			return s, func(name []byte, _ int) { s.Put(name, nil) }
		},
		"hash": func() (Value, func([]byte, int)) {
			h := hash.New()
			return h, func(name []byte, i int) { h.Put(name, name[:i%len(name)]) }
		},
	}
	for kind, create := range kinds {
		for _, rows := range []int{3, 150, rowsInAll} {
			for _, shape := range []string{"user:%d", "%08x-0000-4000-a000-000000000000"} {
				values := make([]Value, rowsInAll/rows)
				before, counted := liveHeap(), 0
				for j := range values {
					v, put := create()
					for i := range rows {
						put(fmt.Appendf(nil, shape, i), i)
					}
					values[j], counted = v, counted+v.Memory()
				}
				if share := float64(counted) / float64(liveHeap()-before); share < 0.85 || share > 1.15 {
					t.Errorf("a %s of %d names like %q counts %.2f of its memory", kind, rows, shape, share)
				}
				runtime.KeepAlive(values)
			}
		}
	}
}
