package resp

import (
	"github.com/tidwall/redcon"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
)

// A Writer appends replies to a buffer. Where the two versions of the protocol
// differ, each method writes what Redis does in the version in use.
type Writer struct {
	Buffer []byte
	RESP3  bool
}

// OK writes the status OK.
func (w *Writer) OK() { w.Buffer = redcon.AppendOK(w.Buffer) }

// Status writes a simple string. Line breaks in it become spaces.
func (w *Writer) Status(s string) { w.Buffer = redcon.AppendString(w.Buffer, s) }

// Error writes an error, whose first word is its code. Line breaks in it become spaces.
func (w *Writer) Error(message string) { w.Buffer = redcon.AppendError(w.Buffer, message) }

// Int writes an integer.
func (w *Writer) Int(n int) { w.Int64(int64(n)) }

// Int64 writes an integer.
func (w *Writer) Int64(n int64) {
	if uint64(n) < shortNumbers {
		w.keep(putLine(w.spare(lineRoom), ':', uint32(n)))
	} else {
		w.Buffer = redcon.AppendInt(w.Buffer, n)
	}
}

// Bool writes the integer 1 or 0.
func (w *Writer) Bool(b bool) {
	if b {
		w.Int(1)
	} else {
		w.Int(0)
	}
}

// Bulk writes a bulk string.
func (w *Writer) Bulk(b []byte) {
	if len(b) < shortStrings {
		w.keep(putBulk(w.spare(bulkRoom+len(b)), b))
	} else {
		w.Buffer = redcon.AppendBulk(w.Buffer, b)
	}
}

// BulkString writes a bulk string.
func (w *Writer) BulkString(s string) { w.Buffer = redcon.AppendBulkString(w.Buffer, s) }

// BulkInt writes a bulk string that holds n in decimal.
func (w *Writer) BulkInt(n int64) { w.BulkNumber(number.Value{Word: n, Type: number.Int}) }

// BulkNumber writes a bulk string that holds v, as its type prints it.
func (w *Writer) BulkNumber(v number.Value) {
	if n, ok := v.Natural(); ok && n < shortNumbers {
		w.keep(putNumber(w.spare(bulkRoom), uint32(n)))
		return
	}
	var text [32]byte
	w.Bulk(v.Append(text[:0]))
}

// Score writes v as its type prints it: a double in RESP3, a bulk string in RESP2.
func (w *Writer) Score(v number.Value) {
	if !w.RESP3 {
		w.BulkNumber(v)
	} else if n, ok := v.Natural(); ok && n < shortNumbers {
		w.keep(putLine(w.spare(lineRoom), ',', uint32(n)))
	} else {
		w.Buffer = append(v.Append(append(w.Buffer, ',')), '\r', '\n')
	}
}

// Scored writes a member and then its Score.
func (w *Writer) Scored(member []byte, v number.Value) {
	n, ok := v.Natural()
	if !ok || n >= shortNumbers || len(member) >= shortStrings {
		w.Bulk(member)
		w.Score(v)
		return
	}
	b := w.spare(len(member) + 2*bulkRoom)
	at := putBulk(b, member)
	if w.RESP3 {
		w.keep(at + putLine(b[at:], ',', uint32(n)))
	} else {
		w.keep(at + putNumber(b[at:], uint32(n)))
	}
}

// Text writes prose for a person to read: a verbatim string in RESP3, a bulk
// string in RESP2.
func (w *Writer) Text(s string) {
	if !w.RESP3 {
		w.BulkString(s)
		return
	}
	start := len(w.Buffer)
	w.BulkString("txt:" + s)
	w.Buffer[start] = '='
}

// Null writes a missing string.
func (w *Writer) Null() { w.null("$-1\r\n") }

// NullArray writes a missing array.
func (w *Writer) NullArray() { w.null("*-1\r\n") }

func (w *Writer) null(resp2 string) {
	if w.RESP3 {
		w.Buffer = append(w.Buffer, "_\r\n"...)
	} else {
		w.Buffer = append(w.Buffer, resp2...)
	}
}

// Array starts an array of n elements.
func (w *Writer) Array(n int) { w.Buffer = redcon.AppendArray(w.Buffer, n) }

// Map starts a map of n keys, each followed by its value: in RESP2, a flat array.
func (w *Writer) Map(n int) { w.aggregate('%', n, 2*n) }

// Set starts a set of n elements: in RESP2, an array.
func (w *Writer) Set(n int) { w.aggregate('~', n, n) }

// Push starts a message of n elements that answers no command: in RESP2, an array.
func (w *Writer) Push(n int) { w.aggregate('>', n, n) }

func (w *Writer) aggregate(kind byte, n, flat int) {
	if !w.RESP3 {
		w.Array(flat)
		return
	}
	start := len(w.Buffer)
	w.Array(n)
	w.Buffer[start] = kind
}

// Strings writes an array of bulk strings.
func (w *Writer) Strings(list ...string) {
	w.Array(len(list))
	for _, s := range list {
		w.BulkString(s)
	}
}

// TextField writes an entry of a map, whose value is a bulk string.
func (w *Writer) TextField(name, value string) {
	w.BulkString(name)
	w.BulkString(value)
}

// IntField writes an entry of a map, whose value is an integer.
func (w *Writer) IntField(name string, value int64) {
	w.BulkString(name)
	w.Int64(value)
}

// TextMap writes a map of bulk strings, from names and values given in turn.
func (w *Writer) TextMap(pairs ...string) {
	w.Map(len(pairs) / 2)
	for _, text := range pairs {
		w.BulkString(text)
	}
}

// Mark returns the place of the next reply, for ArrayAt and Rewind.
func (w *Writer) Mark() int { return len(w.Buffer) }

// Rewind drops what was written since mark.
func (w *Writer) Rewind(mark int) { w.Buffer = w.Buffer[:mark] }

// ArrayAt makes the n replies written since mark the elements of an array. It
// moves them, so Array is better where n is known beforehand.
func (w *Writer) ArrayAt(mark, n int) {
	var space [24]byte
	header := redcon.AppendArray(space[:0], n)
	end := len(w.Buffer)
	w.Buffer = append(w.Buffer, header...)
	copy(w.Buffer[mark+len(header):], w.Buffer[mark:end])
	copy(w.Buffer[mark:], header)
}
