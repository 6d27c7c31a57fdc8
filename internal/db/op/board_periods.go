package op

import (
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/zset"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// Amend is LB.AMEND.
type Amend struct {
	Key []byte
	board.Amendment

	Result board.Change // of which only Changed and Rank are set
}

// Kind implements Op.
func (*Amend) Kind() Kind { return KindAmend }

// Code implements Op.
func (o *Amend) Code(c *wire.Codec) {
	c.Bytes(&o.Key)
	c.Bytes(&o.Period)
	c.Bytes(&o.Member)
	wire.Enum(c, &o.Action, board.ShowRow)
	wire.List(c, &o.Updates, codeUpdate)
	c.Bool(&o.Teams)
	codeToken(c, &o.HasToken, &o.Token)
}

// Apply implements Op.
func (o *Amend) Apply(space *state.Space) error {
	key := space.Find(o.Key)
	b, err := key.EditOrNewBoard()
	if err != nil {
		return err
	}
	changed, err := b.Amend(&o.Amendment, space.Now(), &o.Result)
	if err != nil {
		return err
	}
	key.Wrote(b, changed)
	if o.HasToken {
		key.Schedule(b)
	}
	return nil
}

func (o *Amend) cost(space *state.Space) (rows int, bytes int64) {
	b, _ := state.Read[*board.Board](space, o.Key) // Apply reports the error
	if b == nil {
		return 0, 0
	}
	return b.AmendCost(o.Period)
}

// Rows implements Heavy. The rows are copied in place, since that only copies whole pages.
func (o *Amend) Rows(space *state.Space) int {
	rows, _ := o.cost(space)
	return rows
}

// Forecast implements Grower.
func (o *Amend) Forecast(f *Forecast, space *state.Space) {
	if _, bytes := o.cost(space); bytes > 0 {
		v := f.value(space, o.Key)
		v.bytes += bytes
		f.put(space, o.Key, v)
	}
}

// Warm implements state.Mover.
func (o *Amend) Warm(v state.Value, _ *zset.Warmer, boards *board.Warmer) {
	if b, ok := v.(*board.Board); ok {
		boards.AddAmendment(b, &o.Amendment)
	}
}

func (o *Amend) firstRow() (key, member []byte) { return o.Key, o.Member }

// Summary implements Op.
func (o *Amend) Summary() Summary { return summary("LB.AMEND", o.Key) }

func (o *Amend) result() int64 { return int64(o.Result.Rank) }

// NextRound is LB.NEXT.
type NextRound struct {
	Key, Label []byte

	Open string // the label of the round that is open afterwards
}

// Kind implements Op.
func (*NextRound) Kind() Kind { return KindNextRound }

// Code implements Op.
func (o *NextRound) Code(c *wire.Codec) {
	c.Bytes(&o.Key)
	c.Bytes(&o.Label)
}

// Apply implements Op.
func (o *NextRound) Apply(space *state.Space) error {
	key, now := space.Find(o.Key), space.Now()
	b, err := key.EditOrNewBoard()
	if err != nil {
		return err
	}
	var ends bool
	ends, o.Open, err = b.PlanNext(o.Label)
	if err != nil {
		return err
	}
	if !ends {
		key.Wrote(b, false)
		return nil
	}
	job := &state.Job{Rows: b.RoundCost(), Expiry: key.Expiry(), NextEnd: b.NextEnd(), Run: func(state.Value) (state.Value, error) {
		b.EndRound(now)
		return b, nil
	}}
	if grace := b.Definition().GraceMillis(); grace > 0 {
		job.NextEnd = min(job.NextEnd, now+grace) // when the round becomes final
	}
	return key.Build(job)
}

// Rows implements Heavy.
func (o *NextRound) Rows(space *state.Space) int {
	b, err := space.Board(o.Key)
	if err != nil {
		return 0
	}
	return b.RoundCost()
}

// Forecast implements Grower. Under CARRY, the next round opens with a copy of the rows.
func (o *NextRound) Forecast(f *Forecast, space *state.Space) {
	if b := boardAt(space, o.Key); b != nil && !f.changed(space, o.Key) {
		if ends, _, _ := b.PlanNext(o.Label); !ends { // Apply reports the error
			return
		}
	}
	if v := f.value(space, o.Key); v.definition == nil || v.definition.Carry > 0 {
		v.bytes += v.open
		f.put(space, o.Key, v)
	}
}

// Summary implements Op.
func (o *NextRound) Summary() Summary { return summary("LB.NEXT", o.Key) }

func (o *NextRound) result() int64 { return state.Digest([]byte(o.Open)) }
