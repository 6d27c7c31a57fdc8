package op

import (
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// ZAdd is ZADD and ZINCRBY, on a sorted set or a board.
type ZAdd struct {
	Key   []byte
	Pairs []zset.Pair
	Flags zset.Flags
	// Durations says that a score is written as m:ss, and so has only its Text.
	// Nothing but a board whose first term is a DURATION takes that.
	Durations bool

	Result zset.Added
}

const tagDurations = 1

// Kind implements Op.
func (*ZAdd) Kind() Kind { return KindZAdd }

// Code implements Op.
func (o *ZAdd) Code(c *wire.Codec) {
	c.Bytes(&o.Key)
	wire.List(c, &o.Pairs, func(c *wire.Codec, p *zset.Pair) {
		c.Bytes(&p.Member)
		c.Float(&p.Score)
		c.Bytes(&p.Text)
	})
	wire.Int(c, &o.Flags)
	c.Check(o.Flags&zset.Increment == 0 || len(o.Pairs) == 1, "an increment has several members")
	c.Flag(tagDurations, &o.Durations)
}

// Apply implements Op.
func (o *ZAdd) Apply(space *state.Space) error {
	key := space.Find(o.Key)
	value := key.EditOrNew()
	b, isBoard := value.(*board.Board)
	if o.Durations && (!isBoard || !b.ScoreIsDuration()) {
		return errDuration
	}
	if isBoard {
		return o.applyToBoard(&key, b)
	}
	set, err := state.As[*zset.Set](value)
	if err != nil {
		return err
	}
	if set == nil {
		set = zset.New()
	}
	o.Result, err = set.Add(o.Pairs, o.Flags)
	switch {
	case o.Result.Changed == 0:
	case key.Exists():
		key.Changed()
	default:
		key.Put(set)
	}
	return err
}

// errDuration has Redis's words for such a score.
var errDuration = fault.Invalid("value is not a valid float")

func (o *ZAdd) applyToBoard(key *state.Key, b *board.Board) error {
	scores, err := b.Scores()
	if err != nil {
		return err
	}
	var changed bool
	o.Result, changed, err = scores.Add(o.Pairs, o.Flags)
	if err == nil {
		key.Wrote(b, changed)
	}
	return err
}

// Warm implements state.Mover, for the first pair.
func (o *ZAdd) Warm(v state.Value, sets *zset.Warmer, boards *board.Warmer) {
	switch v := v.(type) {
	case *zset.Set:
		sets.AddWrite(v, &o.Pairs[0], o.Flags)
	case *board.Board:
		boards.AddScore(v, &o.Pairs[0], o.Flags)
	}
}

// ZRem is ZREM, on a sorted set or a board.
type ZRem struct {
	Key     []byte
	Members [][]byte

	Removed int
}

// Kind implements Op.
func (*ZRem) Kind() Kind { return KindZRem }

// Code implements Op.
func (o *ZRem) Code(c *wire.Codec) {
	c.Bytes(&o.Key)
	codeNames(c, &o.Members)
}

// Apply implements Op.
func (o *ZRem) Apply(space *state.Space) (err error) {
	o.Removed = 0
	key := space.Find(o.Key)
	if b, ok := key.Edit().(*board.Board); ok {
		if _, err := b.Scores(); err != nil {
			return err
		}
		o.Removed = b.Delete(o.Members)
		key.Wrote(b, o.Removed > 0)
		return nil
	}
	o.Removed, err = removeAll[*zset.Set](&key, o.Members)
	return err
}
