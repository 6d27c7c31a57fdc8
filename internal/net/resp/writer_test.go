package resp

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tidwall/redcon"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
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
		{func(w *Writer) { w.Score(number.FloatValue(1.5)) }, "$3\r\n1.5\r\n", ",1.5\r\n"},
		{func(w *Writer) { w.Score(number.FloatValue(math.Inf(-1))) }, "$4\r\n-inf\r\n", ",-inf\r\n"},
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

// Each half of a short number is divided by itself, so every value of a half is tried.
func TestShortNumbersReadAsAnyOther(t *testing.T) {
	values := []number.Value{number.FloatValue(math.Copysign(0, -1)), number.FloatValue(1e19), number.FloatValue(math.Inf(1))}
	random := rand.New(rand.NewPCG(1, 2))
	for half := range int64(10_001) {
		for _, n := range []int64{half, -half, half * 10_000, half*10_000 + 9999, random.Int64N(2 * shortNumbers)} {
			values = append(values, number.Value{Word: n}, number.Value{Word: n, Type: 2}, number.FloatValue(float64(n)), number.FloatValue(float64(n)/4))
		}
	}
	for _, v := range values {
		w := Writer{RESP3: true}
		w.Int64(v.Word)
		w.BulkNumber(v)
		w.Score(v)
		w.Scored(nil, v)
		w.RESP3 = false
		w.Scored(nil, v)
		text := v.Append(nil)
		if want := fmt.Sprintf(":%d\r\n$%d\r\n%s\r\n,%[3]s\r\n$0\r\n\r\n,%[3]s\r\n$0\r\n\r\n$%[2]d\r\n%s\r\n", v.Word, len(text), text); string(w.Buffer) != want {
			t.Fatalf("got %q, want %q", w.Buffer, want)
		}
	}
}

func TestShortStringsReadAsAnyOther(t *testing.T) {
	var w Writer
	var want []byte
	for n := range 3 * shortStrings {
		s := bytes.Repeat([]byte{byte(n)}, n)
		w.Bulk(s)
		want = redcon.AppendBulk(want, s)
	}
	if !bytes.Equal(w.Buffer, want) {
		t.Errorf("got %q, want %q", w.Buffer, want)
	}
}

func TestShortRowIsWrittenWholeOrNotAtAll(t *testing.T) {
	var w Writer
	name := bytes.Repeat([]byte{'n'}, shortStrings)
	if w.ShortRow(1, name, nil) || w.ShortRow(shortNumbers, nil, nil) || w.ShortRow(1, nil, make([]int64, 8)) ||
		w.ShortRow(1, nil, []int64{1, -1}) || w.ShortRow(1, nil, []int64{1, shortNumbers}) {
		t.Error("a row that is not short was written")
	}
	w.ShortRow(shortNumbers-1, name[1:], []int64{0, shortNumbers - 1})
	if want := fmt.Sprintf("*4\r\n:99999999\r\n$99\r\n%s\r\n$1\r\n0\r\n$8\r\n99999999\r\n", name[1:]); string(w.Buffer) != want {
		t.Errorf("got %q, want %q", w.Buffer, want)
	}
}

// BenchmarkPage writes a hundred members with their scores.
func BenchmarkPage(b *testing.B) {
	member := []byte("m:000000123456")
	var w Writer
	b.Run("Writer", func(b *testing.B) {
		for b.Loop() {
			w.Rewind(0)
			for i := range 100 {
				w.Scored(member, number.FloatValue(float64(999_999-i)))
			}
		}
	})
	b.Run("redcon", func(b *testing.B) {
		var text [32]byte
		for b.Loop() {
			w.Rewind(0)
			for i := range 100 {
				w.Buffer = redcon.AppendBulk(w.Buffer, member)
				w.Buffer = redcon.AppendBulk(w.Buffer, number.FloatValue(float64(999_999-i)).Append(text[:0]))
			}
		}
	})
}
