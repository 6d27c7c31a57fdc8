package op

// The kinds of operation on boards and on the clock, from 1 to 31.
const (
	KindSetClock    Kind = 1
	KindLearnZone   Kind = 2
	KindCreateBoard Kind = 3
	KindWriteRow    Kind = 4
	KindEditMembers Kind = 5
	KindErase       Kind = 6
	KindWriteRows   Kind = 7

	KindAlterBoard Kind = 14
	KindAmend      Kind = 17
	KindNextRound  Kind = 18

	KindRestoreBoard Kind = 20

	KindSetTemplate    Kind = 24
	KindDeleteTemplate Kind = 25
)

func newBoardOp(kind Kind) Op {
	switch kind {
	case KindSetClock:
		return new(SetClock)
	case KindLearnZone:
		return new(LearnZone)
	case KindCreateBoard:
		return new(CreateBoard)
	case KindAlterBoard:
		return new(AlterBoard)
	case KindWriteRow:
		return new(WriteRow)
	case KindWriteRows:
		return new(WriteRows)
	case KindEditMembers:
		return new(EditMembers)
	case KindErase:
		return new(Erase)
	case KindAmend:
		return new(Amend)
	case KindNextRound:
		return new(NextRound)
	case KindRestoreBoard:
		return new(RestoreBoard)
	case KindSetTemplate:
		return new(SetTemplate)
	case KindDeleteTemplate:
		return new(DeleteTemplate)
	}
	return nil
}
