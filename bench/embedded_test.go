package bench

import (
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/engine"
)

// A leaderboard is ranked by three terms, in this process.
type leaderboard interface {
	write(writes []peerRow)
	top(n int) []string
}

type engineBoard struct {
	b     *testing.B
	board *engine.Board
	batch *engine.Batch // nil to write one by one
}

func (e engineBoard) write(writes []peerRow) {
	for i, w := range writes {
		clauses := []engine.Clause{engine.Set("score", w.terms[0]), engine.Set("time", w.terms[1]), engine.Set("count", w.terms[2])}
		var err error
		if e.batch == nil {
			_, err = e.board.Write(w.member, clauses...)
		} else {
			e.batch.Write(e.board, w.member, clauses...)
			if (len(writes)-1-i)%pipeline == 0 {
				_, err = e.batch.Commit()
			}
		}
		must(e.b, err)
	}
}

func (e engineBoard) top(n int) (names []string) {
	rows, err := e.board.Top(n)
	must(e.b, err)
	for _, row := range rows {
		names = append(names, row.Member)
	}
	return names
}

// rank returns 0 if the read fails.
func (e engineBoard) rank(member string) int {
	row, _, _ := e.board.Rank(member)
	return row.Rank
}

func heapStats() (stats runtime.MemStats) {
	runtime.ReadMemStats(&stats)
	return stats
}

func liveHeap() float64 {
	runtime.GC()
	return float64(heapStats().HeapAlloc)
}

func nanosecondsEach(ops int, work func()) float64 {
	began := time.Now()
	work()
	return float64(time.Since(began)) / float64(ops)
}

// BenchmarkEmbedded compares the engine with Go's ordered containers, by the wall
// clock. The heap is so large that the peers' garbage is seldom collected in a round.
func BenchmarkEmbedded(b *testing.B) {
	db := engine.New()
	defer func() { must(b, db.Close()) }()
	board, err := db.CreateBoard("board", engine.Definition{
		By: []engine.Term{engine.Desc("score"), engine.Asc("time"), engine.Asc("count")},
	})
	must(b, err)
	ours, tree := engineBoard{b: b, board: board}, newBtreeBoard()
	boards := map[string]leaderboard{tiebreak: ours, "skiplist": newSkiplistBoard(), "btree": tree}

	data, heap := sortedSet(*members), figures{}
	for name, board := range boards {
		before := liveHeap()
		for i := range data.size {
			board.write([]peerRow{{member: data.name(i), terms: data.terms(i)}})
		}
		heap[name] = (liveHeap() - before) / float64(data.size)
	}
	check := func(b *testing.B) {
		for name, board := range boards {
			if !slices.Equal(board.top(100), ours.top(100)) {
				b.Fatalf("%s has another top than the engine", name)
			}
		}
		for i := range 100 {
			if got, want := ours.rank(data.name(i)), tree.rank(data.name(i)); got != want {
				b.Fatalf("%s has rank %d, and %d in the B-tree", data.name(i), got, want)
			}
		}
	}
	check(b)
	b.Run("Memory", func(b *testing.B) { heap.report(b, "B/member") })

	// draw returns a round of random members, with values that they have not had.
	drawn := map[string]int{}
	draw := func(name string) []peerRow {
		rows := make([]peerRow, roundSize()/3)
		for i := range rows {
			drawn[name]++
			rows[i] = peerRow{member: data.name(pick(-drawn[name], data.size)), terms: data.terms(data.size + drawn[name])}
		}
		return rows
	}
	updates := func(b *testing.B, ours engineBoard) {
		allocations := figures{}
		enter := func(name string, board leaderboard) contender {
			return contender{name, func() float64 {
				writes := draw(name)
				runtime.GC() // so that no round pays for the garbage of the one before
				before := heapStats().Mallocs
				cost := nanosecondsEach(len(writes), func() { board.write(writes) })
				allocations[name] += float64(heapStats().Mallocs-before) / float64(len(writes)**rounds)
				return cost
			}}
		}
		compare(b, "ns/op", enter(tiebreak, ours), enter("skiplist", boards["skiplist"]), enter("btree", tree))
		allocations.note(b, "allocs/op")
		check(b)
	}
	b.Run("Update", func(b *testing.B) { updates(b, engineBoard{b, board, nil}) })
	b.Run("Batch", func(b *testing.B) { updates(b, engineBoard{b, board, db.NewBatch()}) })

	readers := func(b *testing.B, name string, goroutines int, rank func(string) int) contender {
		return contender{name, func() float64 {
			rows := draw("reads")
			return nanosecondsEach(len(rows), func() {
				var group sync.WaitGroup
				for share := range slices.Chunk(rows, (len(rows)+goroutines-1)/goroutines) {
					group.Go(func() {
						if slices.ContainsFunc(share, func(row peerRow) bool { return rank(row.member) < 1 }) {
							b.Error("a member has no rank")
						}
					})
				}
				group.Wait()
			})
		}}
	}
	b.Run("Rank", func(b *testing.B) {
		compare(b, "ns/op", readers(b, tiebreak, 1, ours.rank), readers(b, "btree", 1, tree.rank))
	})
	b.Run("TwoReaders", func(b *testing.B) {
		compare(b, "ns/op", readers(b, tiebreak, 2, ours.rank), readers(b, "one", 1, ours.rank))
	})
}
