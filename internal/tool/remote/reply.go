package remote

import (
	"errors"
	"strconv"
)

// maxDepth bounds the nesting of a reply, which is read by recursion.
const maxDepth = 32

// A Reply is a whole reply, held in memory.
type Reply struct {
	Text    string  // a string, a status or an integer's digits
	Items   []Reply // an array's elements
	Nil     bool
	Refusal Refusal // empty unless the reply is an error
}

// Err returns the reply if it is an error, or else the first error among its
// elements, as the reply to EXEC may have.
func (r Reply) Err() error {
	if r.Refusal != "" {
		return r.Refusal
	}
	for _, item := range r.Items {
		if err := item.Err(); err != nil {
			return err
		}
	}
	return nil
}

// Texts returns the text of each element.
func (r Reply) Texts() []string {
	texts := make([]string, len(r.Items))
	for i, item := range r.Items {
		texts[i] = item.Text
	}
	return texts
}

// Field returns the value of a name in an array of names and values, or the
// zero Reply.
func (r Reply) Field(name string) Reply {
	for i := 0; i+1 < len(r.Items); i += 2 {
		if r.Items[i].Text == name {
			return r.Items[i+1]
		}
	}
	return Reply{}
}

// Do sends a command and reads its reply. An error reply is returned as a Refusal.
func (c *Conn) Do(command ...string) (Reply, error) {
	replies, err := c.Pipeline(command)
	if err != nil {
		return Reply{}, err
	}
	return replies[0], replies[0].Err()
}

// Pipeline sends the commands in one write, and returns a reply for each. An
// error reply is among those, and an error means that the connection is broken.
func (c *Conn) Pipeline(commands ...[]string) ([]Reply, error) {
	var encoded []byte
	for _, command := range commands {
		encoded = AppendCommand(encoded, command...)
	}
	if err := c.SendEncoded(encoded); err != nil {
		return nil, err
	}
	return c.readReplies(len(commands), 0)
}

func (c *Conn) readReplies(n, depth int) ([]Reply, error) {
	var replies []Reply // grown as they arrive, since n may be wrong
	for range n {
		reply, err := c.readReply(depth)
		if err != nil {
			return nil, err
		}
		replies = append(replies, reply)
	}
	return replies, nil
}

func (c *Conn) readReply(depth int) (Reply, error) {
	kind, text, err := c.readLine()
	if refusal, ok := errors.AsType[Refusal](err); ok {
		return Reply{Refusal: refusal}, nil
	}
	if err != nil {
		return Reply{}, err
	}
	if kind != '*' {
		value, err := c.finishValue(kind, text, c.scratch[:])
		return Reply{Text: string(value), Nil: value == nil}, err
	}
	n, err := strconv.Atoi(string(text))
	if err != nil || n < -1 || depth == maxDepth {
		return Reply{}, unexpected(kind, text)
	}
	items, err := c.readReplies(n, depth+1)
	return Reply{Items: items, Nil: n == -1}, err
}
