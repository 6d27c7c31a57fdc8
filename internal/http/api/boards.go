package api

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/http/access"
	"github.com/tiebreakdb/tiebreak/internal/http/standings"
	"github.com/tiebreakdb/tiebreak/internal/jsontext"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

const (
	maxBoards = 100
	maxRows   = 1000
)

// parseRequest returns the address of a request, and all its parameters.
func parseRequest(r *http.Request, maxRows int) (standings.Address, url.Values, error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return standings.Address{}, nil, fault.Invalid("the parameters must be percent-encoded: " + err.Error())
	}
	at, err := standings.ParseAddress(query, maxRows)
	return at, query, err
}

func (a *api) listBoards(w http.ResponseWriter, r *http.Request) error {
	visitor := access.VisitorOf(r)
	if err := visitor.CheckList(); err != nil {
		return err
	}
	at, query, err := parseRequest(r, maxRows)
	if err != nil {
		return err
	}
	list, start := standings.List{DB: at.DB, Prefix: query.Get("prefix"), Visitor: visitor}, query.Get("after")
	if start != "" {
		start = standings.After(start)
	}
	var keys []string
	err = list.Keys(a.DB, start, func(key string) bool {
		keys = append(keys, key)
		return len(keys) <= maxBoards
	})
	if err != nil {
		return err
	}
	body := []byte(`{"boards":[`)
	err = list.Read(a.DB, keys[:min(len(keys), maxBoards)], func(key string, b standings.Board) error {
		body = jsontext.Append(append(separate(body), `{"key":`...), key)
		body = fmt.Appendf(body, `,"rows":%d}`, b.Len())
		return nil
	})
	if err == nil {
		send(w, r, fmt.Appendf(body, `],"more":%t}`, len(keys) > maxBoards))
	}
	return err
}

func (a *api) showBoard(w http.ResponseWriter, r *http.Request) error {
	at, err := viewOf(r, maxRows)
	if err != nil {
		return err
	}
	body, err := appendView(nil, a.DB, at)
	if err == nil {
		send(w, r, body)
	}
	return err
}

// viewOf returns the view that a request asks for, if its visitor may see it.
func viewOf(r *http.Request, maxRows int) (standings.Address, error) {
	at, query, err := parseRequest(r, maxRows)
	switch {
	case err != nil:
		return at, err
	case !query.Has("key"):
		return at, fault.Invalid("key is missing: it names the board")
	case at.Within() && at.Member == "":
		return at, fault.Invalid("group needs value or member")
	}
	return at, access.VisitorOf(r).CheckBoard(at.Key)
}

// appendView reads a view, and appends it as one line of JSON.
func appendView(dst []byte, db *core.DB, at standings.Address) ([]byte, error) {
	var t *standings.Table
	err := standings.Read(db, at, func(b standings.Board) (err error) {
		t, err = b.Table(at, boarddef.MaxText)
		return err
	})
	if err != nil {
		return nil, err
	}
	dst = jsontext.Append(append(dst, `{"key":`...), at.Key)
	dst = jsontext.Append(append(dst, `,"period":`...), t.Period.Label)
	dst = fmt.Appendf(dst, `,"final":%t,"count":%d,"fields":[`, t.Period.Final, t.Count)
	for _, field := range t.Fields {
		dst = jsontext.Append(append(separate(dst), `{"name":`...), field.Name)
		dst = append(jsontext.Append(append(dst, `,"type":`...), field.TypeName()), '}')
	}
	dst = append(dst, `],"rows":[`...)
	for i := range t.Rows {
		dst = appendRow(separate(dst), &t.Rows[i], t.Fields)
	}
	return append(dst, "]}"...), nil
}

func appendRow(dst []byte, row *standings.Row, fields []boarddef.Field) []byte {
	dst = appendRank(append(dst, `{"rank":`...), row.Rank)
	dst = appendText(append(dst, `,"member":`...), row.Member, !row.Masked)
	dst = appendRank(append(dst, `,"previous":`...), row.Previous)
	dst = appendText(append(dst, `,"team":`...), row.Team, row.Team != "")
	dst = append(dst, `,"values":{`...)
	for i, cell := range row.Cells {
		dst = append(jsontext.Append(separate(dst), fields[i].Name), ':')
		dst = appendText(dst, cell.String(), cell.Set)
	}
	return append(dst, "}}"...)
}

func appendRank(dst []byte, rank int) []byte {
	if rank == 0 {
		return append(dst, "null"...)
	}
	return strconv.AppendInt(dst, int64(rank), 10)
}

func appendText(dst []byte, text string, present bool) []byte {
	if !present {
		return append(dst, "null"...)
	}
	return jsontext.Append(dst, text)
}

// separate appends a comma, unless dst ends with the start of an array or an object.
func separate(dst []byte) []byte {
	if last := dst[len(dst)-1]; last == '[' || last == '{' {
		return dst
	}
	return append(dst, ',')
}
