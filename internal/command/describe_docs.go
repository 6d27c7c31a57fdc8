package command

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/command/syntax"
)

func commandDocs(c *Context, args [][]byte) error {
	listed := slices.DeleteFunc(c.table.listed(args), func(cmd *Command) bool { return cmd == nil })
	c.Out.Map(len(listed))
	for _, cmd := range listed {
		if c.full() {
			break
		}
		if err := c.writeCommandDocs(cmd); err != nil {
			return err
		}
	}
	return nil
}

func (c *Context) writeCommandDocs(cmd *Command) error {
	arguments, err := syntax.Parse(cmd.Syntax)
	if err != nil {
		return err
	}
	c.Out.BulkString(cmd.FullName)
	c.Out.Map(2 + min(len(arguments), 1) + min(len(cmd.Subcommands), 1))
	c.Out.TextField("summary", cmd.Summary)
	c.Out.TextField("group", cmd.group)
	c.writeArguments(arguments)
	if len(cmd.Subcommands) > 0 {
		c.Out.BulkString("subcommands")
		c.Out.Map(len(cmd.Subcommands))
	}
	for i := range cmd.Subcommands {
		if err := c.writeCommandDocs(&cmd.Subcommands[i]); err != nil {
			return err
		}
	}
	return nil
}

// writeArguments writes an entry of a map, unless there are no arguments.
func (c *Context) writeArguments(arguments []syntax.Argument) {
	if len(arguments) == 0 {
		return
	}
	c.Out.BulkString("arguments")
	c.Out.Array(len(arguments))
	for _, a := range arguments {
		flags := words([]trait{{"optional", a.Optional}, {"multiple", a.Repeats}, {"multiple_token", a.TokenRepeats}})
		c.Out.Map(2 + min(len(a.Token), 1) + min(len(flags), 1) + min(len(a.Arguments), 1))
		c.Out.TextField("name", a.Name)
		c.Out.TextField("type", string(a.Type))
		if a.Token != "" {
			c.Out.TextField("token", a.Token)
		}
		if len(flags) > 0 {
			c.Out.BulkString("flags")
			c.writeWords(flags)
		}
		c.writeArguments(a.Arguments)
	}
}
