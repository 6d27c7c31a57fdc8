package op

// The kinds of operation on boards and on the clock, from 1 to 31.
const (
	KindSetClock Kind = 1
)

func newBoardOp(kind Kind) Op {
	if kind == KindSetClock {
		return new(SetClock)
	}
	return nil
}
