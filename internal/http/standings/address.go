// Package standings reads what the page and the API show: a few rows of one view
// of a board, and the list of boards. Both read through it, so they cannot disagree.
//
// What it returns is a copy of bounded size, made under the DB's lock, and is
// rendered after the lock is let go.
package standings

import (
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

// DefaultRows is how many rows an address asks for unless it says otherwise.
const DefaultRows = 10

// The values of Address.View, besides "" for the members.
const (
	ViewTeams  = "teams"
	ViewOfTeam = "team:" // and its name
)

// An Address is the parameters that choose a view of a board, and rows of it.
type Address struct {
	DB                int
	Key, Period, View string
	// Group is a field. The view is the group that has Value if HasValue, and
	// otherwise the group of Member.
	Group, Value string
	HasValue     bool
	// Member, unless empty, chooses the rows around it, and Offset is not used.
	Member       string
	Offset, Rows int
}

// ParseAddress reads the parameters of a request, which may ask for up to maxRows.
func ParseAddress(query url.Values, maxRows int) (at Address, err error) {
	integer := func(name string, preset, least, most int) int {
		if query.Get(name) == "" {
			return preset
		}
		n, bad := strconv.Atoi(query.Get(name))
		if bad != nil || n < least || n > most {
			err = fault.Invalid(fmt.Sprintf("%s takes a number from %d to %d", name, least, most))
			return preset
		}
		return n
	}
	at = Address{
		DB:     integer("db", 0, 0, state.Spaces-1),
		Offset: integer("offset", 0, 0, math.MaxInt32),
		Rows:   integer("rows", DefaultRows, 1, maxRows),
		Key:    query.Get("key"), Period: query.Get("period"), View: query.Get("view"), Member: query.Get("member"),
		Group: query.Get("group"), Value: query.Get("value"), HasValue: query.Has("value"),
	}
	switch {
	case at.View != "" && at.View != ViewTeams && !strings.HasPrefix(at.View, ViewOfTeam):
		err = fault.Invalid("view takes teams or team:NAME")
	case at.View != "" && at.Group != "":
		err = fault.Invalid("view and group exclude each other")
	case at.HasValue && at.Group == "":
		err = fault.Invalid("value needs group, which names its field")
	}
	return at, err
}

// Within reports whether the view is the group of the address's member.
func (at Address) Within() bool { return at.Group != "" && !at.HasValue }

func (at Address) query(d *boarddef.Definition) board.Query {
	q := board.Query{Teams: at.View == ViewTeams, WithPrevious: true}
	q.WithTeam = d.Teams > 0 && !q.Teams
	if at.Period != "" {
		q.Period = []byte(at.Period)
	}
	if team, ok := strings.CutPrefix(at.View, ViewOfTeam); ok {
		q.Team = []byte(team)
	}
	if at.Within() {
		q.Within, q.Member = []byte(at.Group), []byte(at.Member)
	} else if at.HasValue {
		q.Where, q.Value = []byte(at.Group), []byte(at.Value)
	}
	return q
}
