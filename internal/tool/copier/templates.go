package copier

import (
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/tool/remote"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

// A template is one of the destination's.
type template struct {
	prefix     string
	definition *boarddef.Definition
}

// readTemplates returns the templates in the order of their prefixes. It returns none if
// the server is too old to have any, or if the user may not list them.
func readTemplates(conn *remote.Conn) (templates []template, err error) {
	list, err := conn.Do("LB.TEMPLATE", "LIST")
	if remote.IsRefusal(err, "") {
		return nil, nil
	}
	for _, item := range list.Items {
		if len(item.Items) == 2 && err == nil {
			t := template{prefix: item.Items[0].Text}
			t.definition, err = remote.ParseDefinition(item.Items[1].Texts())
			templates = append(templates, t)
		}
	}
	return templates, err
}

// templateFor returns the definition that the destination gives a new key, or nil.
func (c *copier) templateFor(name string) (definition *boarddef.Definition) {
	for _, t := range c.templates {
		if strings.HasPrefix(name, t.prefix) {
			definition = t.definition // a longer prefix comes later
		}
	}
	return definition
}

// findBoards asks each key that suspect chooses whether it is a board, and if so sets its type
// to typeBoard. TYPE does not show that for a ZSET board, or for a missing key under a template.
func findBoards(conn *remote.Conn, names, types []string, suspect func(i int) bool) error {
	var commands [][]string
	var asked []int
	for i, name := range names {
		if suspect(i) {
			commands, asked = append(commands, []string{"LB.COUNT", name}), append(asked, i)
		}
	}
	if commands == nil {
		return nil
	}
	replies, err := conn.Pipeline(commands...)
	for i, reply := range replies {
		if reply.Err() == nil {
			types[asked[i]] = typeBoard
		}
	}
	return err
}
