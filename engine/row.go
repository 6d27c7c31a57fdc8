package engine

import (
	"encoding/base64"
	"encoding/json"
	"strconv"
	"unicode/utf8"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

// A Row is a member's row, or a team's, as a [View] shows it.
type Row struct {
	Rank   int // from 1; 0 if the row is hidden or does not qualify
	Member string
	Values []Value // in the order of the board's fields

	Team     string // given [View.WithTeam]; empty for none
	Previous int    // given [View.WithPrevious]; 0 for none

	fields []boarddef.Field
}

func newRow(r *board.Row) Row {
	row := Row{Rank: r.Rank, Member: string(r.Member), Team: string(r.Team), Previous: r.Previous, fields: r.Fields()}
	row.Values = make([]Value, len(row.fields))
	for i := range row.Values {
		v := &row.Values[i]
		v.number, v.set = r.Value(i)
		if v.number.Type == number.Text {
			v.number.Word, v.text = 0, string(r.Text(i))
		}
	}
	return row
}

// Get returns the value of the named field, which is unset if the row has no
// such field. [Row.Lookup] tells the two apart.
func (r Row) Get(field string) Value {
	v, _ := r.Lookup(field)
	return v
}

// Lookup is [Row.Get], and reports whether the row has such a field, be it set or not.
func (r Row) Lookup(field string) (v Value, found bool) {
	for i := range r.fields {
		if r.fields[i].Name == field {
			return r.Values[i], true
		}
	}
	return Value{}, false
}

// JSON returns the row with its values by name, in the order of the fields:
//
//	{"rank":1,"member":"ann","previous":null,"team":null,"values":{"score":100,"time":null}}
//
// What the row lacks is null, and numbers are as [Value.MarshalJSON] writes them. A name
// or a text that is not UTF-8 is an object, such as {"base64":"/w=="}.
func (r Row) JSON() json.RawMessage {
	out := appendRank([]byte(`{"rank":`), r.Rank)
	out = appendText(append(out, `,"member":`...), r.Member)
	out = appendRank(append(out, `,"previous":`...), r.Previous)
	out = append(out, `,"team":`...)
	if r.Team == "" {
		out = append(out, "null"...)
	} else {
		out = appendText(out, r.Team)
	}
	out = append(out, `,"values":{`...)
	for i := range r.fields {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(appendString(out, r.fields[i].Name), ':')
		if v := r.Values[i]; v.text != "" {
			out = appendText(out, v.text)
		} else {
			out = v.appendJSON(out)
		}
	}
	return append(out, "}}"...)
}

func appendRank(dst []byte, rank int) []byte {
	if rank == 0 {
		return append(dst, "null"...)
	}
	return strconv.AppendInt(dst, int64(rank), 10)
}

// appendText is jsontext.Append, without the module that it would link.
func appendText(dst []byte, text string) []byte {
	if utf8.ValidString(text) {
		return appendString(dst, text)
	}
	dst = base64.StdEncoding.AppendEncode(append(dst, `{"base64":"`...), []byte(text))
	return append(dst, `"}`...)
}

func appendString(dst []byte, s string) []byte {
	quoted, _ := json.Marshal(s) // every string can be written
	return append(dst, quoted...)
}
