package web

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/display"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

const (
	defaultRows = 10
	maxRows     = 100
)

// The values of the parameter "view", besides none for the members.
const (
	viewTeams  = "teams"
	viewOfTeam = "team:" // and its name
)

// An address is the parameters of a page.
type address struct {
	db                        int
	key, period, view, member string
	offset, rows              int
}

func parseAddress(query url.Values) (at address, err error) {
	integer := func(name string, preset, least, most int) int {
		if query.Get(name) == "" {
			return preset
		}
		n, bad := strconv.Atoi(query.Get(name))
		if bad != nil || n < least || n > most {
			err = fault.Invalid(fmt.Sprintf("%s takes a number from %d to %d", name, least, most))
		}
		return n
	}
	at = address{
		db:     integer("db", 0, 0, state.Spaces-1),
		offset: integer("offset", 0, 0, math.MaxInt32),
		rows:   integer("rows", defaultRows, 1, maxRows),
		key:    fromForm(query.Get("key")),
		period: query.Get("period"),
		view:   fromForm(query.Get("view")),
		member: fromForm(query.Get("member")),
	}
	if at.view != "" && at.view != viewTeams && !strings.HasPrefix(at.view, viewOfTeam) {
		err = fault.Invalid("view takes teams or team:NAME")
	}
	return at, err
}

// values leaves out the parameters that have their defaults.
func (at address) values() url.Values {
	values := url.Values{}
	set := func(name, value, preset string) {
		if value != preset {
			values.Set(name, toForm(value))
		}
	}
	set("db", strconv.Itoa(at.db), "0")
	set("offset", strconv.Itoa(at.offset), "0")
	set("rows", strconv.Itoa(cmp.Or(at.rows, defaultRows)), strconv.Itoa(defaultRows))
	set("key", at.key, "")
	set("period", at.period, "")
	set("view", at.view, "")
	set("member", at.member, "")
	return values
}

func (at address) listLink() string  { return "./?" + at.values().Encode() }
func (at address) boardLink() string { return "board?" + at.values().Encode() }

// toForm makes any bytes fit for a form, in which a browser would alter line
// breaks and whatever is not UTF-8. Those travel as a Go string literal.
func toForm(text string) string {
	if display.Text(text) != text || fromForm(text) != text {
		return strconv.Quote(text)
	}
	return text
}

// fromForm undoes toForm, whose literals always have a backslash.
func fromForm(value string) string {
	if strings.HasPrefix(value, `"`) && strings.Contains(value, `\`) {
		if text, err := strconv.Unquote(value); err == nil {
			return text
		}
	}
	return value
}
