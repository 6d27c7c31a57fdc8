package remote

import (
	"errors"
	"fmt"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

// A View chooses one of a board's tables.
type View struct {
	Key    string
	Period string // empty for the default
	Teams  bool
}

// Command returns a read of the view, with the given arguments after the key.
func (v View) Command(name string, arguments ...string) []string {
	command := append([]string{name, v.Key}, arguments...)
	if v.Period != "" {
		command = append(command, "PERIOD", v.Period)
	}
	if v.Teams {
		command = append(command, "TEAMS")
	}
	return command
}

// Definition asks the server how a board is defined.
func Definition(conn *Conn, key string) (*boarddef.Definition, error) {
	info, err := conn.Do("LB.INFO", key)
	if err != nil {
		return nil, BoardError(key, err)
	}
	var arguments [][]byte
	for _, word := range info.Field("definition").Items {
		arguments = append(arguments, []byte(word.Text))
	}
	definition, _, err := boarddef.Parse(arguments)
	return definition, err
}

// BoardError adds the key to an error from a read of a board, and says what
// to do where there is no board.
func BoardError(key string, err error) error {
	switch {
	case IsRefusal(err, "ERR "+fault.ErrNoBoard.Error()):
		return fmt.Errorf("there is no board %s: create it with LB.CREATE", fault.Quote(key))
	case IsRefusal(err, "WRONGTYPE"):
		return fmt.Errorf("the key %s is not a board (LB.CREATE … ADOPT makes one of a sorted set)", fault.Quote(key))
	case IsUnknownCommand(err):
		return ErrNotTiebreak
	}
	return fmt.Errorf("%s: %w", fault.Quote(key), err)
}

// ErrNotTiebreak explains why a server does not know an LB.* command.
var ErrNotTiebreak = errors.New("the server is not Tiebreak: is --server the address of a Redis?")

// IsUnknownCommand reports whether err is the reply to a command that the server lacks.
func IsUnknownCommand(err error) bool {
	return IsRefusal(err, "ERR unknown command")
}
