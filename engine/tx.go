package engine

import (
	"sync"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// A Tx is all the data of a [DB] as it was at one instant. See [DB.Read].
type Tx struct {
	db       *DB
	snapshot *core.Snapshot

	mu    sync.Mutex
	ended bool
	users int // Read's function, and the reads under way; the last releases the snapshot
}

var (
	errTxWrite = fault.New(ErrReadOnly, "a Tx only reads: write through a handle from the DB")
	errTxEnded = fault.New(ErrClosed, "the Tx has ended: use it only within the function that DB.Read calls")
)

// Read calls read with the data of this instant, and returns its error. All reads
// through the Tx agree with each other, whatever is written and whichever periods end
// meanwhile. A cluster is asked once for all of them.
//
// Read takes constant time and holds no lock while read runs, so read may be slow, and may
// write to the DB. But the old version of all that changes stays in memory until it returns.
// After that, the Tx and its handles return [ErrClosed].
func (db *DB) Read(read func(*Tx) error) error {
	snapshot, err := db.core().ReadSnapshot()
	if err != nil {
		return err
	}
	tx := &Tx{db: db, snapshot: snapshot, users: 1}
	defer tx.end()
	return read(tx)
}

// Board is [DB.Board] at the Tx's instant. A write through the handle gets [ErrReadOnly].
func (tx *Tx) Board(key string) *Board { return &Board{View{handle: handle{tx.db, tx, borrow(key)}}} }

// SortedSet is [DB.SortedSet] at the Tx's instant. A write through the handle gets [ErrReadOnly].
func (tx *Tx) SortedSet(key string) SortedSet {
	return SortedSet{handle: handle{tx.db, tx, borrow(key)}}
}

// use lends read the data, which stays frozen until read returns, even if the Tx ends first.
func (tx *Tx) use(read func(state.SnapshotSpace) error) error {
	if !tx.enter() {
		return errTxEnded
	}
	defer tx.leave()
	return read(tx.snapshot.Space(space))
}

func (tx *Tx) enter() bool {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	if !tx.ended {
		tx.users++
	}
	return !tx.ended
}

func (tx *Tx) leave() {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	tx.users--
	if tx.users == 0 {
		tx.snapshot.Release()
	}
}

func (tx *Tx) end() {
	tx.mu.Lock()
	tx.ended = true
	tx.mu.Unlock()
	tx.leave()
}
