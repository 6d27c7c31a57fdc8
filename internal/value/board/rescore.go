package board

import (
	"math"
	"sync"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
)

// A rescorer has the room that rescore needs.
type rescorer struct {
	table      table.Table
	old, words table.Words
}

var rescorers = sync.Pool{New: func() any { return new(rescorer) }}

// rescore is the usual ZADD, which gives a member that has a row a new score, on a ZSET
// board with a FLOAT score. Nothing can refuse that, and nothing else follows from it, so it
// needs no plan. It reports false, and has done nothing, for any other ZADD. See BenchmarkTemplate.
func (s *Scores) rescore(pairs []zset.Pair, flags zset.Flags) (did zset.Added, ok bool) {
	if len(pairs) != 1 || flags != 0 || !s.schema.def.AdoptsAnySet() || math.IsNaN(pairs[0].Score) {
		return did, false
	}
	rows, member := &s.series[0].rows, table.Named(pairs[0].Member)
	r, ok := rows.members.Find(&member)
	if !ok {
		return did, false
	}
	s.arrivals++
	did.Applied, did.Score = true, number.FloatValue(pairs[0].Score+0)
	room, field := rescorers.Get().(*rescorer), s.field()
	if old := rows.members.Words(r, &room.old); old[field] != did.Score.Word {
		words := room.words[:copy(room.words[:], old)]
		words[field], words[s.schema.members.Arrival] = did.Score.Word, s.arrivals
		room.table = (*Board)(s).editMembers(rows)
		room.table.Update(r, old, words)
		room.table, did.Changed = table.Table{}, 1
	}
	rescorers.Put(room)
	return did, true
}
