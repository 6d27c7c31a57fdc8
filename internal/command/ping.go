package command

var pingCommands = []Command{
	{Name: "ping", Arity: -1, Flags: Fast, Syntax: "[message]", Summary: "Returns PONG, or the message.", Local: ping},
	{Name: "echo", Arity: 2, Flags: Fast, Syntax: "message", Summary: "Returns the message.", Local: echo},
}

func ping(c *Context, args [][]byte) error {
	switch len(args) {
	case 1:
		c.Out.Status("PONG")
	case 2:
		c.Out.Bulk(args[1])
	default:
		return ArityError("ping")
	}
	return nil
}

func echo(c *Context, args [][]byte) error {
	c.Out.Bulk(args[1])
	return nil
}
