package server

import (
	"maps"
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/command/glob"
)

func (s *Server) pubsubCommands() []command.Command {
	return []command.Command{
		{Name: "subscribe", Arity: -2, Flags: command.Grows, ACL: acl.PubSub, Channels: command.Subscribes, Local: onConn(channelTopic.subscribe),
			Syntax: "channel...", Summary: "Listens for the messages of channels."},
		{Name: "psubscribe", Arity: -2, Flags: command.Grows, ACL: acl.PubSub, Channels: command.SubscribesToPattern, Local: onConn(patternTopic.subscribe),
			Syntax: "pattern...", Summary: "Listens for the messages of all channels that match."},
		{Name: "unsubscribe", Arity: -1, ACL: acl.PubSub, Channels: command.Unsubscribes, Local: onConn(channelTopic.unsubscribe),
			Syntax: "[channel...]", Summary: "Stops listening to some channels, or to all."},
		{Name: "punsubscribe", Arity: -1, ACL: acl.PubSub, Channels: command.Unsubscribes, Local: onConn(patternTopic.unsubscribe),
			Syntax: "[pattern...]", Summary: "Stops listening to some patterns, or to all."},
		{Name: "pubsub", Arity: -2, Summary: "Shows this node's subscriptions.", Subcommands: []command.Command{
			{Name: "channels", Arity: -2, ACL: acl.PubSub, Syntax: "[pattern]", Summary: "Returns the channels that have subscribers.", Local: s.pubsubChannels},
			{Name: "numsub", Arity: -2, ACL: acl.PubSub, Syntax: "[channel...]", Summary: "Counts the subscribers of each channel.", Local: s.pubsubNumSub},
			{Name: "numpat", Arity: 2, ACL: acl.PubSub, Summary: "Counts the patterns that have subscribers.", Local: s.pubsubNumPat},
		}},
	}
}

// A subscriber is the state of a connection that has subscriptions.
type subscriber struct {
	names   [topicKinds]map[string]bool
	mailbox mailbox
}

func (c *conn) newSubscriber() *subscriber {
	limit := int64(c.maxUnread)
	if most := c.server.readers.limit; most > 0 {
		limit = min(limit, most)
	}
	return &subscriber{names: [topicKinds]map[string]bool{{}, {}}, mailbox: mailbox{conn: c, limit: limit}}
}

// allowed reports whether the rules allow all the subscriptions.
func (s *subscriber) allowed(rules *acl.Rules) bool {
	for kind, use := range [topicKinds]command.ChannelUse{command.Subscribes, command.SubscribesToPattern} {
		for name := range s.names[kind] {
			if !use.Allowed(rules, []byte(name)) {
				return false
			}
		}
	}
	return true
}

// onlyListens reports whether the client may do no more than change its
// subscriptions, since in RESP2 it could not tell a reply from a message.
func (c *conn) onlyListens() bool { return c.subscriber != nil && !c.resp3 && !c.tx.running }

func errSubscribed(cmd *command.Command) error {
	return command.Error("ERR Can't execute '" + cmd.FullName + "': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context")
}

// pingListener answers PING in the form of a message.
func (c *conn) pingListener(args [][]byte) {
	c.Out.Array(2)
	c.Out.BulkString("pong")
	if len(args) == 2 {
		c.Out.Bulk(args[1])
	} else {
		c.Out.BulkString("")
	}
}

func (kind topicKind) subscribe(c *conn, args [][]byte) (err error) {
	names := args[1:]
	patterns := make([]*glob.Pattern, len(names))
	for i := 0; kind == patternTopic && i < len(names); i++ {
		patterns[i], err = glob.Compile(slices.Clone(names[i]))
		if err != nil {
			return err
		}
	}
	if c.subscriber == nil {
		c.subscriber = c.newSubscriber()
	}
	for i, arg := range names {
		name := string(arg)
		c.subscriber.names[kind][name] = true
		c.server.broker.subscribe(&c.subscriber.mailbox, kind, name, patterns[i])
		c.confirm(choose(kind == patternTopic, "psubscribe", "subscribe"), arg)
	}
	return nil
}

func (kind topicKind) unsubscribe(c *conn, args [][]byte) error {
	verb := choose(kind == patternTopic, "punsubscribe", "unsubscribe")
	names := args[1:]
	if len(names) == 0 && c.subscriber != nil {
		names = nil // args must not be appended to
		for _, name := range slices.Sorted(maps.Keys(c.subscriber.names[kind])) {
			names = append(names, []byte(name))
		}
	}
	if len(names) == 0 {
		c.confirm(verb, nil)
	}
	for _, name := range names {
		if c.subscriber != nil && c.subscriber.names[kind][string(name)] {
			delete(c.subscriber.names[kind], string(name))
			c.server.broker.unsubscribe(&c.subscriber.mailbox, kind, string(name))
			if !c.tx.running { // Nothing may come between the replies of EXEC.
				c.deliver()
			}
		}
		c.confirm(verb, name)
	}
	if p := &c.client.attributes; p.channels+p.patterns == 0 {
		c.dropSubscriber()
	}
	return nil
}

// confirm tells the client of a change to its subscriptions. name may be nil.
func (c *conn) confirm(verb string, name []byte) {
	p := &c.client.attributes
	if s := c.subscriber; s != nil {
		c.client.edit(func(*attributes) { p.channels, p.patterns = len(s.names[channelTopic]), len(s.names[patternTopic]) })
	}
	c.Out.Push(3)
	c.Out.BulkString(verb)
	if name == nil {
		c.Out.Null()
	} else {
		c.Out.Bulk(name)
	}
	c.Out.Int(p.channels + p.patterns)
}

// dropSubscriber ends all subscriptions, and drops the messages that are not on their way yet.
func (c *conn) dropSubscriber() {
	s := c.subscriber
	if s == nil {
		return
	}
	for kind := range topicKinds {
		for name := range s.names[kind] {
			c.server.broker.unsubscribe(&s.mailbox, kind, name)
		}
	}
	s.mailbox.release(s.mailbox.take())
	c.subscriber = nil
	c.client.edit(func(p *attributes) { p.channels, p.patterns = 0, 0 })
}

func (s *Server) pubsubChannels(c *command.Context, args [][]byte) error {
	if len(args) > 3 {
		return command.SubcommandError(args)
	}
	channels := s.broker.channels()
	if len(args) == 3 {
		pattern, err := glob.Compile(args[2])
		if err != nil {
			return err
		}
		channels = slices.DeleteFunc(channels, func(name string) bool { return !pattern.Match([]byte(name)) })
	}
	c.Out.Strings(channels...)
	return nil
}

func (s *Server) pubsubNumSub(c *command.Context, args [][]byte) error {
	c.Out.Array(2 * len(args[2:]))
	for _, channel := range args[2:] {
		c.Out.Bulk(channel)
		c.Out.Int(s.broker.subscribers(channel))
	}
	return nil
}

func (s *Server) pubsubNumPat(c *command.Context, _ [][]byte) error {
	c.Out.Int(s.broker.count(patternTopic))
	return nil
}
