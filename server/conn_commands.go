package server

import "github.com/tiebreakdb/tiebreak/internal/command"

// These commands change the state of the connection that sends them.
var connCommands = []command.Command{
	{Name: "quit", Arity: -1, Flags: command.Fast | command.NoAuth | command.NoQueue, Summary: "Closes the connection.", Local: onConn(quit)},
	{Name: "reset", Arity: 1, Flags: command.Fast | command.Everyone | command.NoQueue, Summary: "Makes the connection as it was when new.", Local: onConn(reset)},
	{Name: "select", Arity: 2, Flags: command.Fast, Syntax: "index", Summary: "Chooses the database, from 0 to 15.", Local: onConn(selectSpace)},
	{Name: "readonly", Arity: 1, Flags: command.Fast, Summary: "Does nothing: every node serves reads.", Local: acknowledge},
	{Name: "readwrite", Arity: 1, Flags: command.Fast, Summary: "Does nothing: it undoes READONLY.", Local: acknowledge},
}

func acknowledge(c *command.Context, _ [][]byte) error {
	c.Out.OK()
	return nil
}

func quit(c *conn, _ [][]byte) error {
	c.Out.OK()
	c.end(errHangUp)
	return nil
}

func reset(c *conn, _ [][]byte) error {
	c.discard()
	c.setSpace(0)
	c.setRESP3(false)
	c.client.edit(func(p *attributes) { p.name = "" })
	c.dropSubscriber()
	c.setUser(c.server.users.Unnamed())
	c.Out.Status("RESET")
	return nil
}

func selectSpace(c *conn, args [][]byte) error {
	space, err := command.ParseSpace(args[1])
	if err != nil {
		return err
	}
	c.setSpace(space)
	c.Out.OK()
	return nil
}

func (c *conn) setSpace(space int) {
	c.space = space
	c.client.edit(func(p *attributes) { p.space = space })
}

func (c *conn) setRESP3(on bool) {
	c.resp3, c.Out.RESP3 = on, on
	c.client.edit(func(p *attributes) { p.resp3 = on })
}
