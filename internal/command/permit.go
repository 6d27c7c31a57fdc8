package command

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/command/acl"
)

// A Refusal says that a user's rules forbid a call. Its text is Redis's, which a
// connection gets behind "NOPERM ", and a script behind "ERR ACL failure in script: ".
type Refusal string

func (r Refusal) Error() string { return string(r) }

// The refusals that do not concern the command itself.
const (
	ErrKeyRefused     = Refusal("No permissions to access a key")
	ErrChannelRefused = Refusal("No permissions to access a channel")
)

// Permit returns a Refusal unless the rules let their user call the command with
// args, which it must accept. The answer depends on nothing else, so that a script
// gets the same one on every node and in every replay.
func (cmd *Command) Permit(rules *acl.Rules, args [][]byte) error {
	if rules == nil {
		return nil // This much is inlined.
	}
	return cmd.permit(rules, args)
}

func (cmd *Command) permit(rules *acl.Rules, args [][]byte) error {
	switch {
	case cmd.Is(NoAuth) || cmd.AsksSentinel(args):
		return nil
	case !cmd.Is(Everyone) && !rules.AllowsCommand(cmd.FullName, cmd.Categories(args)):
		return Refusal("User " + rules.User() + " has no permissions to run the '" + cmd.FullName + "' command")
	case !rules.AllowsAllKeys() && !cmd.permitsKeys(rules, args):
		return ErrKeyRefused
	case slices.ContainsFunc(cmd.Channels.among(args), func(name []byte) bool { return !cmd.Channels.Allowed(rules, name) }):
		return ErrChannelRefused
	}
	return nil
}

// permitsKeys is for rules that do not allow all keys.
func (cmd *Command) permitsKeys(rules *acl.Rules, args [][]byte) bool {
	if cmd.Is(AnyKey) && cmd.ACL&acl.Scripting == 0 { // Each command of a script is checked by itself.
		return false
	}
	var room [8]Key
	keys, _ := cmd.AppendKeys(room[:0], args) // If their number is wrong, the handler uses none.
	for _, key := range keys {
		if !rules.AllowsKey(key.Name, key.Access&Read != 0, key.Access&Written != 0) {
			return false
		}
	}
	return true
}
