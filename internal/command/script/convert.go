package script

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/tiebreakdb/tiebreak/internal/command/script/sandbox"
	"github.com/tiebreakdb/tiebreak/internal/net/resp"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
)

// A table with one of these fields stands for a reply of that kind.
var (
	errField      lua.LValue = lua.LString("err")
	okField       lua.LValue = lua.LString("ok")
	doubleField   lua.LValue = lua.LString("double")
	bigField      lua.LValue = lua.LString("big_number")
	verbatimField lua.LValue = lua.LString("verbatim_string")
	mapField      lua.LValue = lua.LString("map")
	setField      lua.LValue = lua.LString("set")
)

const (
	// elementWork and elementBytes are the cost of converting one element of a reply.
	elementWork, elementBytes = 4, 16
	mostReplyDepth            = 1000
)

func (r *runner) tagged(field, value lua.LValue) *sandbox.Table {
	t := r.NewTable(0)
	r.Set(t, field, value)
	return t
}

// parseReply converts the first reply that a handler has written, as Redis does.
func (r *runner) parseReply(reply []byte) (_ lua.LValue, rest []byte) {
	r.Work(elementWork)
	end := bytes.IndexByte(reply, '\r')
	kind, line, rest := reply[0], reply[1:end], reply[end+2:]
	n, _ := number.ParseInt(line) // for the kinds that have one
	switch {
	case kind == ':':
		return lua.LNumber(n), rest
	case kind == '+':
		return r.tagged(okField, r.NewString(line)), rest
	case kind == '-':
		return r.tagged(errField, r.NewString(line)), rest
	case kind == ',':
		x, _ := strconv.ParseFloat(string(line), 64) // A handler has formatted it.
		return r.tagged(doubleField, lua.LNumber(x)), rest
	case kind == '_':
		return lua.LNil, rest
	case n < 0:
		return lua.LFalse, rest
	case kind == '$':
		return r.NewString(rest[:n]), rest[n+2:]
	}
	return r.parseAggregate(kind, int(n), rest)
}

func (r *runner) parseAggregate(kind byte, n int, rest []byte) (lua.LValue, []byte) {
	t := r.NewTable(n)
	for i := range n {
		var key, value lua.LValue
		switch kind {
		case '%':
			key, rest = r.parseReply(rest)
			value, rest = r.parseReply(rest)
		case '~':
			key, rest = r.parseReply(rest)
			value = lua.LTrue
		default:
			key = lua.LNumber(i + 1)
			value, rest = r.parseReply(rest)
		}
		r.Set(t, key, value)
	}
	switch kind {
	case '%':
		return r.tagged(mapField, t), rest
	case '~':
		return r.tagged(setField, t), rest
	}
	return t, rest
}

// reply writes the result of a script, as Redis does. It calls no metamethod.
func (r *runner) reply(out *resp.Writer, value lua.LValue, depth int) {
	r.Work(elementWork)
	r.Allocate(elementBytes)
	switch value := value.(type) {
	case lua.LString:
		out.BulkString(r.replyText(value))
	case lua.LNumber:
		out.Int64(sandbox.Truncate(float64(value)))
	case lua.LBool:
		switch {
		case r.resp3 && out.RESP3 && bool(value):
			out.Buffer = append(out.Buffer, "#t\r\n"...)
		case r.resp3 && out.RESP3:
			out.Buffer = append(out.Buffer, "#f\r\n"...)
		case r.resp3 || bool(value):
			out.Bool(bool(value))
		default:
			out.Null()
		}
	case *sandbox.Table:
		if depth == mostReplyDepth {
			out.Error("ERR reached lua stack limit")
		} else if !r.replyScalar(out, value) {
			r.replyAggregate(out, value, depth+1)
		}
	default:
		out.Null()
	}
}

func (r *runner) replyText(text lua.LString) string {
	r.Allocate(len(text))
	return string(text)
}

var withoutLineBreaks = strings.NewReplacer("\r", " ", "\n", " ")

// replyScalar writes a table that stands for a reply without elements, and reports whether t is one.
func (r *runner) replyScalar(out *resp.Writer, t *sandbox.Table) bool {
	if text, ok := t.Get(errField).(lua.LString); ok {
		out.Error(strings.TrimRight(r.replyText(text), "\r\n"))
	} else if text, ok := t.Get(okField).(lua.LString); ok {
		out.Status(r.replyText(text))
	} else if x, ok := t.Get(doubleField).(lua.LNumber); ok {
		text := number.AppendFloat(nil, float64(x))
		if math.IsNaN(float64(x)) {
			text = []byte("nan")
		}
		writeLine(out, ',', string(text))
	} else if text, ok := t.Get(bigField).(lua.LString); ok {
		writeLine(out, '(', withoutLineBreaks.Replace(r.replyText(text)))
	} else if verbatim, ok := t.Get(verbatimField).(*sandbox.Table); ok {
		text, _ := verbatim.Get(lua.LString("string")).(lua.LString)
		out.Text(r.replyText(text))
	} else {
		return false
	}
	return true
}

// writeLine writes a kind of reply that is one line in RESP3, and a bulk string in RESP2.
func writeLine(out *resp.Writer, kind byte, text string) {
	if out.RESP3 {
		out.Buffer = append(append(append(out.Buffer, kind), text...), "\r\n"...)
	} else {
		out.BulkString(text)
	}
}

func (r *runner) replyAggregate(out *resp.Writer, t *sandbox.Table, depth int) {
	if entries, ok := t.Get(mapField).(*sandbox.Table); ok {
		out.Map(r.count(entries))
		for key, value := range r.All(entries) {
			r.reply(out, key, depth)
			r.reply(out, value, depth)
		}
	} else if members, ok := t.Get(setField).(*sandbox.Table); ok {
		out.Set(r.count(members))
		for member := range r.All(members) {
			r.reply(out, member, depth)
		}
	} else {
		elements := t.Sequence()
		out.Array(len(elements))
		for _, element := range elements {
			r.reply(out, element, depth)
		}
	}
}

func (r *runner) count(t *sandbox.Table) (n int) {
	for range r.All(t) {
		n++
	}
	return n
}
