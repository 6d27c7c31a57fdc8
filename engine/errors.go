package engine

import "github.com/tiebreakdb/tiebreak/internal/fault"

// The kinds of error, for [errors.Is]. An error's own text names the field,
// clause or value at fault.
var (
	// ErrInvalid is an argument that breaks a rule or a limit.
	ErrInvalid = fault.ErrInvalid
	// ErrRange is a number, or a sum, that its field cannot hold exactly.
	ErrRange = fault.ErrRange
	// ErrConflict is another definition for a board that exists, a token that
	// has been used for another write, or a key or an alias that is taken.
	ErrConflict = fault.ErrConflict
	// ErrUnexpected is a write whose [Expect] does not hold.
	ErrUnexpected = fault.ErrUnexpected
	// ErrNotOpen is a write that no period takes: it is outside [Definition.Opens] and
	// [Definition.Closes], or [At] a time whose periods are all final or dropped.
	ErrNotOpen = fault.ErrNotOpen
	// ErrNoBoard is a key that does not exist.
	ErrNoBoard = fault.ErrNoBoard
	// ErrNoPeriod is a period that the board does not have, or no longer keeps.
	ErrNoPeriod = fault.ErrNoPeriod
	// ErrWrongType is a key that holds something else.
	ErrWrongType = fault.ErrWrongType
	// ErrReadOnly is a write to a DB whose disk has failed, to a node that does not
	// lead its cluster, or through a [Tx]. Reads go on. The write that met a disk's
	// failure may or may not be there after a restart.
	ErrReadOnly = fault.ErrReadOnly
	// ErrDamaged is stored data that cannot be read whole.
	ErrDamaged = fault.ErrDamaged
	// ErrClosed is a call after [DB.Close], or through a [Tx] that has ended.
	ErrClosed = fault.ErrClosed
)
