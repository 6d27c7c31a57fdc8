package op

import (
	"math"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
)

// WithOutcome returns the checksum that follows sum once o.Apply has returned err.
// It takes in only what every node and every release must agree on: whether o
// failed, though not in which words, and otherwise o's result.
func WithOutcome(sum state.Checksum, o Op, err error) state.Checksum {
	if err != nil && !state.FromBuild(err) {
		return sum.With(-1).With(-1) // a result is one word
	}
	var word int64
	if o, ok := o.(resulter); ok {
		word = o.result()
	}
	return sum.With(word)
}

// A resulter is an Op with results that a client is told. A type that embeds such
// an Op is one too, as it must be: a follower applies the bare Op.
//
// An Op that builds a whole value is no resulter, because the build may end after
// Apply. A difference there shows in the results of later operations.
type resulter interface {
	// result sums up the results of an Apply that succeeded. At a released level,
	// how it does so never changes.
	result() int64
}

func (o *WriteRow) result() int64    { return int64(o.Result.Rank)<<1 | bit(o.Result.Changed) }
func (o *EditMembers) result() int64 { return int64(o.Count) }
func (o *ZRem) result() int64        { return int64(o.Removed) }
func (o *ZPop) result() int64        { return int64(o.Removed) }
func (o *HSet) result() int64        { return int64(o.Added) }
func (o *HDel) result() int64        { return int64(o.Removed) }
func (o *HIncr) result() int64       { return o.Sum }
func (o *HIncrFloat) result() int64  { return state.Digest(o.Sum) }
func (o *SAdd) result() int64        { return int64(o.Added) }
func (o *SRem) result() int64        { return int64(o.Removed) }
func (o *Set) result() int64         { return bit(o.Applied)<<1 | bit(o.Existed) }
func (o *GetDel) result() int64      { return bit(o.Existed) }
func (o *GetEx) result() int64       { return bit(o.Existed) }
func (o *Move) result() int64        { return bit(o.Applied) }
func (o *Incr) result() int64        { return o.Sum }
func (o *Delete) result() int64      { return int64(o.Deleted) }
func (o *Expire) result() int64      { return bit(o.Applied) }
func (o *Rename) result() int64      { return bit(o.Applied) }

func (o *ZAdd) result() int64 {
	word := int64(o.Result.New)<<20 + int64(o.Result.Changed)
	if o.Result.Applied {
		word += int64(math.Float64bits(o.Result.Score.Float()))
	}
	return word
}

func bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
