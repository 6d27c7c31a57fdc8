package resp

import (
	"math"
	"testing"
)

func TestWriter(t *testing.T) {
	for _, test := range []struct {
		write        func(*Writer)
		resp2, resp3 string
	}{
		{func(w *Writer) { w.Null() }, "$-1\r\n", "_\r\n"},
		{func(w *Writer) { w.NullArray() }, "*-1\r\n", "_\r\n"},
		{func(w *Writer) { w.Map(6) }, "*12\r\n", "%6\r\n"},
		{func(w *Writer) { w.Set(12) }, "*12\r\n", "~12\r\n"},
		{func(w *Writer) { w.Float(1.5) }, "$3\r\n1.5\r\n", ",1.5\r\n"},
		{func(w *Writer) { w.Float(math.Inf(-1)) }, "$4\r\n-inf\r\n", ",-inf\r\n"},
		{func(w *Writer) { w.Text("a\nb") }, "$3\r\na\nb\r\n", "=7\r\ntxt:a\nb\r\n"},
		{write: func(w *Writer) { w.BulkInt(math.MinInt64) }, resp2: "$20\r\n-9223372036854775808\r\n"},
		{write: func(w *Writer) { w.Error("ERR a\r\n+OK") }, resp2: "-ERR a  +OK\r\n"},
		{write: func(w *Writer) { w.Strings("a", "") }, resp2: "*2\r\n$1\r\na\r\n$0\r\n\r\n"},
		{write: func(w *Writer) {
			mark := w.Mark()
			w.Bool(true)
			w.Int(-7)
			w.ArrayAt(mark, 2)
		}, resp2: "*2\r\n:1\r\n:-7\r\n"},
	} {
		if test.resp3 == "" {
			test.resp3 = test.resp2
		}
		for resp3, want := range map[bool]string{false: test.resp2, true: test.resp3} {
			w := Writer{RESP3: resp3}
			w.OK()
			test.write(&w)
			if got := string(w.Buffer); got != "+OK\r\n"+want {
				t.Errorf("got %q, want OK and %q", got, want)
			}
		}
	}
}
