package remote

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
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
func Definition(ctx context.Context, client *redis.Client, key string) (*board.Definition, error) {
	info, err := client.Do(ctx, "LB.INFO", key).Slice()
	if err != nil {
		return nil, BoardError(key, err)
	}
	var arguments [][]byte
	for i := 0; i+1 < len(info); i += 2 {
		if words, ok := info[i+1].([]any); ok && info[i] == "definition" {
			for _, word := range words {
				arguments = append(arguments, fmt.Append(nil, word))
			}
		}
	}
	definition, _, err := board.ParseDefinition(arguments)
	return definition, err
}

// BoardError adds the key to an error from a read of a board, and the mend
// where there is no board.
func BoardError(key string, err error) error {
	switch message := err.Error(); {
	case strings.HasPrefix(message, "ERR "+fault.ErrNoBoard.Error()):
		return fmt.Errorf("there is no board %s: create it with LB.CREATE", fault.Quote(key))
	case strings.HasPrefix(message, "WRONGTYPE"):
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
	return err != nil && strings.HasPrefix(err.Error(), "ERR unknown command")
}
