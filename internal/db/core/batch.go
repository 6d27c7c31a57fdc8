package core

import (
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/memory"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A Step is one command of a Batch.
type Step struct {
	Space int
	Op    op.Op      // nil for a read, which the Observer carries out
	Hint  state.Hint // the row that a read looks up; for a write, op.Hint names it
	// Refused is why Op is neither logged nor applied. The Observer gets it as Op's error.
	Refused error
}

func (s *Step) writes() bool { return s.Op != nil && s.Refused == nil }

// An Observer follows a Batch on the node that received it.
type Observer interface {
	// Observe is called under the lock after each step, in order, with the
	// error of the step's Op. It may read the space, and must not block.
	//
	// A write whose build has run off the lock is observed after that, without the
	// lock and with a nil space.
	Observe(step int, space *state.Space, err error)
}

// A Batch is the unit of locking, of logging and of atomicity: a run of
// pipelined commands, or one transaction. One with no steps is a tick, which
// only moves the time.
type Batch struct {
	Steps    []Step
	Watches  []state.Watch
	Observer Observer // may be nil
	// Pipeline says that the steps need not be atomic. Do may then run them in
	// several parts, each with a record, so that heavy ones hold nobody up.
	Pipeline bool
	// Memory, unless nil, refuses steps that would copy or build more than it has room for.
	Memory *memory.Limit

	// Time is when the Batch happens, in Unix milliseconds. Do sets it.
	Time int64
	// Level is the level at which the Batch is logged, and to which it raises a
	// state that is below it. Do sets it.
	Level wire.Level
	// Aborted says that a watched key had changed, so that no step ran.
	Aborted bool

	// Ran counts the steps that had run when Do failed. Another Do goes on from there.
	Ran int

	later    int          // how many steps follow the present part, which starts at Ran
	build    *state.Build // that the part has started
	reserved int64        // of Memory, for the part
	warmer   state.Warmer
}

// end returns where the present part ends.
func (b *Batch) end() int { return len(b.Steps) - b.later }

// Reset empties b for another use. It keeps the room that b has grown.
func (b *Batch) Reset() { *b = Batch{Steps: b.Steps[:0], warmer: b.warmer} }

func (b *Batch) writes() (n int) {
	for i := b.Ran; i < b.end(); i++ {
		if b.Steps[i].writes() {
			n++
		}
	}
	return n
}

// AppendRecord appends what the log stores of b, in the encoding of package
// wire: its time, its level, a list of watches, a list of (space, kind,
// operation), and options. Reads and refused writes are left out.
func (b *Batch) AppendRecord(dst []byte) []byte { return wire.Append(dst, b.code) }

// DecodeRecord reads what AppendRecord wrote. The Batch borrows record.
func DecodeRecord(record []byte) (*Batch, error) {
	b := new(Batch)
	if err := b.Decode(record); err != nil {
		return nil, err
	}
	return b, nil
}

// Decode is DecodeRecord into a Batch that it has filled before, whose memory it
// uses again.
func (b *Batch) Decode(record []byte) error {
	return wire.Parse(record, b.code)
}

func (b *Batch) code(c *wire.Codec) {
	wire.Int(c, &b.Time)
	c.Check(b.Time <= period.MaxTime, "a record's time is out of range")
	c.CodeLevel(&b.Level)
	wire.List(c, &b.Watches, func(c *wire.Codec, w *state.Watch) { w.Code(c) })
	b.codeWrites(c)
	c.EndOptions()
}

func (b *Batch) codeWrites(c *wire.Codec) {
	if c.Decoding() {
		wire.Refill(c, &b.Steps, codeStep)
		return
	}
	n := b.writes()
	wire.Int(c, &n)
	for i := b.Ran; i < b.end(); i++ {
		if b.Steps[i].writes() {
			codeStep(c, &b.Steps[i])
		}
	}
}

func codeStep(c *wire.Codec, s *Step) {
	state.CodeSpace(c, &s.Space)
	op.Code(c, &s.Op)
}

// run carries the present part of b out. The caller holds the lock, for writing if b writes.
func (b *Batch) run(s *state.State) {
	b.Aborted, b.build = false, nil
	for _, w := range b.Watches {
		if !s.Holds(w) {
			b.Aborted = true
			return
		}
	}
	for i, end := b.Ran, b.end(); i < end; i++ {
		if (i-b.Ran)%warmSteps == 0 && end-i > 1 {
			addHints(&b.warmer, s, b.Steps[i:min(i+warmSteps, end)])
			b.warmer.Run()
		}
		step := &b.Steps[i]
		space := s.Space(step.Space)
		err := step.Refused
		if step.writes() {
			s.Begin()
			err = step.Op.Apply(space)
			s.SetChecksum(op.WithOutcome(s.Checksum(), step.Op, err))
		}
		if build, deferred := err.(*state.Build); deferred { //nolint:errorlint // It is never wrapped.
			b.build = build
		} else if b.Observer != nil {
			b.Observer.Observe(i, space, err)
		}
	}
}

// warmSteps is how many steps are prefetched together: enough to overlap their
// cache misses, and few enough that the first is still cached when it runs.
const warmSteps = 32

func addHints(w *state.Warmer, s *state.State, steps []Step) {
	for i := range steps {
		step := &steps[i]
		if step.Op != nil {
			step.Hint = op.Hint(step.Op)
		}
		if step.Hint.Member != nil {
			mover, _ := step.Op.(state.Mover)
			w.Add(s.Space(step.Space), &step.Hint, mover)
		}
	}
}

// warmSingles prefetches for the batches of one step, which cannot do it alone.
func (db *DB) warmSingles(batches []*Batch) {
	for _, b := range batches {
		if len(b.Steps) == 1 {
			addHints(&db.warmer, db.state, b.Steps)
		}
	}
	db.warmer.Run()
}
