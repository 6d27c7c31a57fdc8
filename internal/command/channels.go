package command

import (
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/command/acl"
)

var publishCommands = []Command{
	{Name: "publish", Arity: 3, Flags: Fast, Channels: Publishes, Local: publish,
		Syntax: "channel message", Summary: "Sends a message to the subscribers of this node."},
}

// A Publisher delivers messages.
type Publisher interface {
	// Publish returns the number of subscriptions that take the message. It keeps
	// neither argument, and waits for no client and not for the DB's lock.
	Publish(channel, message []byte) (receivers int)
}

func publish(c *Context, args [][]byte) error {
	if sentinelChannels[string(args[1])] {
		return Error("ERR only the server publishes to a Sentinel's channels")
	}
	c.Out.Int(c.Publisher.Publish(args[1], args[2]))
	return nil
}

// A ChannelUse says what a command does with the channels among its arguments.
type ChannelUse uint8

// The uses of channels.
const (
	Publishes           ChannelUse = 1 + iota // to its first argument
	Subscribes                                // to all its arguments
	SubscribesToPattern                       // all its arguments are patterns
	Unsubscribes                              // from all its arguments, channels or patterns
)

// among returns the arguments that a user's rules must allow.
func (use ChannelUse) among(args [][]byte) [][]byte {
	switch use {
	case Publishes:
		return args[1:2]
	case Subscribes, SubscribesToPattern:
		return args[1:]
	default:
		return nil
	}
}

// Allowed reports whether the rules allow this use of a channel or a pattern.
func (use ChannelUse) Allowed(rules *acl.Rules, name []byte) bool {
	switch {
	case use.onlySentinel(name):
		return true
	case use == SubscribesToPattern:
		return rules.AllowsChannelPattern(name)
	}
	return rules.AllowsChannel(name)
}

// onlySentinel reports whether the use concerns no channel but a Sentinel's.
func (use ChannelUse) onlySentinel(name []byte) bool {
	return use != Publishes && (sentinelChannels[string(name)] || use != Subscribes && sentinelPatterns[string(name)])
}

// AsksSentinel reports whether a call only asks for news of the cluster, as
// clients do of a Redis Sentinel: it is SENTINEL, or it subscribes to a Sentinel's
// channels or leaves them. Every user may make such a call.
func (cmd *Command) AsksSentinel(args [][]byte) bool {
	if cmd.Channels == 0 {
		return cmd.group == "sentinel"
	}
	return !slices.ContainsFunc(args[1:], func(name []byte) bool { return !cmd.Channels.onlySentinel(name) })
}

// sentinelChannels are those on which a Sentinel tells of its nodes. Clients trust
// what they read there, so no client may publish to them.
var sentinelChannels = wordSet(`
	+switch-master +sdown -sdown +odown -odown +slave -slave +sentinel -dup-sentinel +reset-master +reboot +monitor -monitor
	+set +new-epoch +config-update-from +try-failover +vote-for-leader +elected-leader +selected-slave +promoted-slave
	+failover-detected +failover-end +failover-end-for-timeout +failover-state-select-slave +failover-state-reconf-slaves
	+failover-state-send-slaveof-noone +failover-state-wait-promotion +slave-reconf-sent +slave-reconf-inprog
	+slave-reconf-done +convert-to-slave +fix-slave-config +role-change -role-change +tilt -tilt
	__sentinel__:hello
	switch-master fix-slave-config failover-end failover-end-for-timeout`) // node-redis and Lettuce leave out these signs.

// sentinelPatterns are those of node-redis. They match only sentinelChannels.
var sentinelPatterns = wordSet("[-+]sdown [-+]odown")

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
