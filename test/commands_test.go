package test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/casetest"
)

// indexRow matches a row of docs/commands.md: a linked name, a summary and a cost.
var indexRow = regexp.MustCompile("(?m)^\\| \\[`(LB\\.[A-Z ]+)`\\]\\(\\S+\\) \\| [^|]+ \\| [^|]+ \\|\r?$")

func TestIndexListsEveryCommand(t *testing.T) {
	var indexed []string
	for _, row := range indexRow.FindAllStringSubmatch(prose(t, "../docs/commands.md"), -1) {
		indexed = append(indexed, row[1])
	}
	var offered []string
	client := casetest.Dial(t, startInProcess(t, false).Addr())
	for _, item := range client.Do("COMMAND", "LIST", "FILTERBY", "PATTERN", "lb.*").Items {
		offered = append(offered, strings.ToUpper(strings.ReplaceAll(item.Text, "|", " ")))
	}
	for _, name := range offered {
		hasSubcommands := slices.Contains(offered, name+" HELP")
		if !hasSubcommands && !strings.HasSuffix(name, " HELP") && !slices.Contains(indexed, name) {
			t.Errorf("the index lacks %s, or its cost", name)
		}
	}
	for _, name := range indexed {
		if !slices.Contains(offered, name) {
			t.Errorf("the index has %s, and the server does not", name)
		}
	}
}
