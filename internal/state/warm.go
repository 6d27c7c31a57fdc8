package state

// A Hint names the row that a command is about to use, so that the rows of a
// whole batch can be fetched from memory together.
type Hint struct {
	Key, Member []byte
	// Ranked says that the command needs the row's position, or moves it.
	Ranked bool
}
