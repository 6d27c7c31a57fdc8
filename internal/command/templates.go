package command

import (
	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
)

var templateCommands = []Command{
	{Name: "lb.template", Arity: -2, ACL: acl.Dangerous, Summary: "Gives a definition to all the keys with a prefix.", Subcommands: []Command{
		{
			Name: "set", Arity: -4, Flags: Grows | AnyKey, write: writes(parseSetTemplate, replyOK[op.SetTemplate]),
			Syntax: "prefix " + definitionSyntax + " [ADOPT]", Summary: "Sets the template for a prefix.",
		},
		{
			Name: "del", Arity: 3, Flags: AnyKey, write: writes(parseDeleteTemplate, func(c *Context, o *op.DeleteTemplate) { c.Out.Bool(o.Deleted) }),
			Syntax: "prefix", Summary: "Deletes the template for a prefix.",
		},
		{Name: "list", Arity: 2, Flags: AnyKey, read: listTemplates, Summary: "Lists the prefixes and their definitions."},
	}},
}

func parseSetTemplate(o *op.SetTemplate, args [][]byte) error {
	return (*op.CreateBoard)(o).Parse(args[2], args[3:])
}

func parseDeleteTemplate(o *op.DeleteTemplate, args [][]byte) error {
	*o = op.DeleteTemplate{Prefix: args[2]}
	return nil
}

func listTemplates(c *Context, space *state.Space, _ [][]byte) error {
	c.Out.Array(len(space.Templates()))
	for _, t := range space.Templates() {
		c.Out.Array(2)
		c.Out.BulkString(t.Prefix)
		c.Out.Strings(t.Definition.Arguments()...)
	}
	return nil
}
