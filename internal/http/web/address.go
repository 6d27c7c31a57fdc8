package web

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/display"
	"github.com/tiebreakdb/tiebreak/internal/http/standings"
)

const maxRows = 100

// viewOfGroup starts the value by which a menu names a group, since a menu sets
// only one parameter: "group:FIELD:VALUE", or "group:FIELD" for a member's own.
const viewOfGroup = "group:"

// An address is the parameters of a page.
type address struct {
	standings.Address
	mark          string // a member whose row is marked, wherever it is
	columns, name string // the fields to show, and the one that stands for the member
	prefix        string // of the keys in the list
}

func parseAddress(query url.Values) (address, error) {
	for _, values := range query {
		values[0] = fromForm(values[0])
	}
	if group, ok := strings.CutPrefix(query.Get("view"), viewOfGroup); ok {
		field, value, hasValue := strings.Cut(group, ":")
		query.Del("view")
		query.Set("group", field)
		if hasValue {
			query.Set("value", value)
		}
	}
	// The search among teams has its own parameter, so that a team's name is not
	// taken for a member's when the menu leaves that view.
	if query.Get("view") == standings.ViewTeams && query.Has("team") {
		query.Set("member", query.Get("team"))
	}
	at, err := standings.ParseAddress(query, maxRows)
	return address{at, query.Get("mark"), query.Get("columns"), query.Get("name"), query.Get("prefix")}, err
}

// values leaves out the parameters that have their defaults.
func (at address) values() url.Values {
	values := url.Values{}
	set := func(name, value, preset string) {
		if value != preset {
			values.Set(name, toForm(value))
		}
	}
	set("db", strconv.Itoa(at.DB), "0")
	set("offset", strconv.Itoa(at.Offset), "0")
	set("rows", strconv.Itoa(cmp.Or(at.Rows, standings.DefaultRows)), strconv.Itoa(standings.DefaultRows))
	for name, value := range map[string]string{
		"key": at.Key, "period": at.Period, "view": at.View, "group": at.Group, "member": at.Member,
		"mark": at.mark, "columns": at.columns, "name": at.name, "prefix": at.prefix,
	} {
		set(name, value, "")
	}
	if at.HasValue {
		values.Set("value", toForm(at.Value))
	}
	return values
}

// menuValue returns the value by which the menu of views names that of the address.
func (at address) menuValue() string {
	switch {
	case at.HasValue:
		return viewOfGroup + at.Group + ":" + at.Value
	case at.Within():
		return viewOfGroup + at.Group
	}
	return at.View
}

// top returns the address of the best of all members, in the same period and layout.
func (at address) top() address {
	return address{
		Address: standings.Address{DB: at.DB, Key: at.Key, Period: at.Period, Rows: at.Rows},
		columns: at.columns, name: at.name,
	}
}

// keyAddress returns the address of a board, or of the list from that key on.
func keyAddress(db int, key string) address {
	return address{Address: standings.Address{DB: db, Key: key}}
}

func (at address) listLink() string  { return strings.TrimSuffix("./?"+at.values().Encode(), "?") }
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
