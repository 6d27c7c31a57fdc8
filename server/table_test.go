package server

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/engine"
	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/command/syntax"
)

func TestEveryCommandIsDescribed(t *testing.T) {
	for _, cmd := range new(Server).newTable().All() {
		arguments, err := syntax.Parse(cmd.Syntax)
		takesArguments := max(cmd.Arity, -cmd.Arity) > 1+strings.Count(cmd.FullName, "|") && cmd.Subcommands == nil
		switch {
		case cmd.Name != strings.ToLower(cmd.Name):
			t.Errorf("%s has a name that cannot be looked up", cmd.FullName)
		case !strings.HasSuffix(cmd.Summary, "."):
			t.Errorf("%s has no summary", cmd.FullName)
		case err != nil || takesArguments && arguments == nil:
			t.Errorf("%s has no syntax that can be read (%v)", cmd.FullName, err)
		case cmd.Local == nil && cmd.Subcommands == nil && cmd.ACL&(acl.Read|acl.Write|acl.Scripting) == 0:
			t.Errorf("%s has no handler", cmd.FullName)
		}
	}
}

// A stranger is a caller that is not a connection.
type stranger struct{}

func (stranger) Space() int { return 0 }

func TestCallerWithNoConnection(t *testing.T) {
	db := engine.New()
	defer db.Close() //nolint:errcheck // It has no files.
	s := New(db, Options{})
	defer s.Close() //nolint:errcheck // It has no listeners.
	for line, want := range map[string]error{"INFO": nil, "ROLE": nil, "SLOWLOG LEN": nil, "MULTI": errNoConnection, "CLIENT ID": errNoConnection} {
		c, args := command.NewContext(s.commands), bytes.Fields([]byte(line))
		c.Caller = stranger{}
		cmd, err := s.commands.Find(args)
		if err == nil {
			err = c.Do(s.db, nil, cmd, args)
		}
		if !errors.Is(err, want) || (len(c.Out.Buffer) > 0) != (want == nil) {
			t.Errorf("%s: got %q, %v; want the error %v", line, c.Out.Buffer, err, want)
		}
	}
}
