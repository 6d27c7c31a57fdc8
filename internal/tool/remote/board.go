package remote

import (
	"errors"
	"fmt"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

// A View chooses one of a board's tables.
type View struct {
	Key    string
	Period string // empty for the default
	Teams  bool
	// Field, unless empty, keeps the view to the group that has Value in that field.
	Field, Value string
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
	if v.Field != "" {
		command = append(command, "WHERE", v.Field, v.Value)
	}
	return command
}

// Definition asks the server how a board is defined.
func Definition(conn *Conn, key string) (*boarddef.Definition, error) {
	info, err := conn.Do("LB.INFO", key)
	if err != nil {
		return nil, BoardError(key, err)
	}
	return ParseDefinition(info.Field("definition").Texts())
}

// ParseDefinition reads the clauses of LB.CREATE.
func ParseDefinition(clauses []string) (*boarddef.Definition, error) {
	var arguments [][]byte
	for _, word := range clauses {
		arguments = append(arguments, []byte(word))
	}
	definition, _, err := boarddef.Parse(arguments)
	return definition, err
}

// Duration turns the seconds in a reply, of a DURATION with that type, into the
// form that people read, such as 1:29.179.
func Duration(t number.Type, seconds string) string {
	word, fit := t.Parse([]byte(seconds))
	if fit != number.Fits {
		return seconds // the board has been replaced since its type was read
	}
	return string(number.Value{Word: word, Type: t}.AppendDuration(nil))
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
