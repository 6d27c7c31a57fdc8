package engine

import (
	"cmp"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
)

// A Batch collects writes to the boards of one DB, and makes them in one call.
// That is faster: they share a lock and a sync, and their rows are fetched from
// memory together. Readers see all of them or none, as does a restart after a
// crash, and wait meanwhile, so a few hundred writes is a good size.
//
// A Batch is not safe for concurrent use.
type Batch struct {
	db      *DB
	batch   core.Batch
	writes  []*rowWrite // for each step; those beyond are kept for their memory
	results []Result
}

// A Result is the outcome of one write of a [Batch].
type Result struct {
	Change
	Err error
}

// NewBatch returns an empty Batch.
func (db *DB) NewBatch() *Batch { return &Batch{db: db} }

// Write adds a [Board.Write] to the Batch.
func (b *Batch) Write(board *Board, member string, clauses ...Clause) {
	n := len(b.batch.Steps)
	if n == len(b.writes) {
		b.writes = append(b.writes, new(rowWrite))
	}
	w, step := b.writes[n], core.Step{Space: space}
	err := w.set(board, member, clauses)
	switch {
	case board.tx != nil:
		err = errTxWrite
	case !board.db.core().Same(b.db.core()):
		err = fault.Invalid("board " + fault.Quote(board.key) + " belongs to another DB than the Batch")
	}
	if err == nil {
		step.Op = &w.WriteRow
	}
	b.batch.Steps, b.results = append(b.batch.Steps, step), append(b.results, Result{Err: err})
}

// Commit makes the writes in order, and empties the Batch for further use. It
// returns a Result for each write, and the first of their errors. A write that
// is refused changes nothing, and does not stop the others; see [Batch.CommitAllOrNone].
func (b *Batch) Commit() ([]Result, error) {
	b.batch.Observer = (*batchObserver)(b)
	failed := b.db.core().Do(&b.batch)
	results, first := make([]Result, len(b.results)), failed
	for i, r := range b.results {
		r.Err = cmp.Or(r.Err, failed)
		if r.Err == nil {
			r.Change = changeOf(&b.writes[i].Result)
		}
		results[i], first = r, cmp.Or(first, r.Err)
	}
	b.batch.Steps, b.results = b.batch.Steps[:0], b.results[:0]
	return results, first
}

// CommitAllOrNone is like [Batch.Commit], but if one write is refused, none is made,
// and the error gives that write's number, from 1. There are 1 to 1,024 writes, none
// with an [ID], and no two to the same member of a board.
//
// A token that is not empty works as an [ID] for them all, on the first one's board.
func (b *Batch) CommitAllOrNone(token string) ([]Change, error) {
	results := b.results
	b.batch.Steps, b.results = b.batch.Steps[:0], b.results[:0]
	o := op.WriteRows{HasToken: token != "", Token: borrow(token), Rows: make([]op.WriteRow, len(results))}
	for i, r := range results {
		if r.Err != nil {
			return nil, board.RowError(i, r.Err)
		}
		o.Rows[i] = b.writes[i].WriteRow
	}
	if err := b.db.write(&o); err != nil {
		return nil, err
	}
	changes := make([]Change, len(o.Rows))
	for i := range changes {
		changes[i] = changeOf(&o.Rows[i].Result)
	}
	return changes, nil
}

type batchObserver Batch

// ReadKeys implements core.KeyedObserver. A step with no Op is a refused write.
func (*batchObserver) ReadKeys(int) (keys [][]byte, all bool) { return nil, false }

func (b *batchObserver) Observe(step int, _ *state.Space, err error) {
	if err != nil {
		b.results[step].Err = err
	}
}
