package model

import (
	"strconv"
	"strings"
	"time"
)

// words are the arguments that are yet to be read.
type words struct{ rest []string }

func (w *words) more() bool { return len(w.rest) > 0 }

func (w *words) next() string {
	require(w.more())
	word := w.rest[0]
	w.rest = w.rest[1:]
	return word
}

func (w *words) several(n int) (list []string) {
	for range n {
		list = append(list, w.next())
	}
	return list
}

func (w *words) keyword() string { return strings.ToUpper(w.next()) }

func (w *words) take(keyword string) bool {
	found := w.more() && strings.EqualFold(w.rest[0], keyword)
	if found {
		w.next()
	}
	return found
}

func (w *words) int() int {
	n, err := strconv.Atoi(w.next())
	require(err == nil)
	return n
}

// many stands for a number that has no limit.
const many = 1 << 30

func (w *words) intBetween(least, most int) int {
	n := w.int()
	require(least <= n && n <= most)
	return n
}

// count reads a number of rows, where -1 is all of them.
func (w *words) count() int {
	if w.take("-1") {
		return many
	}
	return w.intBetween(1, many)
}

// time reads RFC 3339 or Unix milliseconds, and cuts it to the millisecond.
func (w *words) time() time.Time {
	text := w.next()
	ms, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		t, err := time.Parse(time.RFC3339, text)
		require(err == nil)
		ms = t.UnixMilli()
	}
	require(ms >= 0 && ms < time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC).UnixMilli())
	return time.UnixMilli(ms).UTC()
}

// timeOfDay reads hh:mm.
func (w *words) timeOfDay() time.Duration {
	text := w.next()
	t, err := time.Parse("15:04", text)
	require(err == nil && len(text) == len("hh:mm"))
	return t.Sub(t.Truncate(day))
}

func (w *words) weekday() time.Weekday {
	for d := time.Sunday; d <= time.Saturday; d++ {
		if w.take(d.String()) {
			return d
		}
	}
	panic(&refusal{})
}
