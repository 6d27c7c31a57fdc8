package history

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// A Point is a record's number, and the data's time after that record in Unix
// milliseconds. Neither ever goes back along the log.
type Point struct {
	Record uint64
	Time   int64
}

func (p Point) String() string {
	if p.Time == 0 { // nothing has happened yet
		return fmt.Sprint("record ", p.Record)
	}
	return fmt.Sprintf("record %d (%s)", p.Record, period.UTC.Format(p.Time))
}

// A Limit says how far to go: up to a record, or up to a time.
type Limit struct{ Point }

// End is the Limit that goes as far as the log is good.
var End = Limit{Point{math.MaxUint64, math.MaxInt64}}

// UnmarshalText reads a record's number, or a time in RFC 3339. The time may have
// a space for its T, and may leave out the seconds.
func (l *Limit) UnmarshalText(text []byte) error {
	*l = End
	s := strings.TrimSpace(string(text))
	if record, err := strconv.ParseUint(s, 10, 63); err == nil {
		l.Record = record
		return nil
	}
	s = strings.ReplaceAll(strings.Replace(strings.ToUpper(s), " ", "T", 1), " ", "")
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700"} {
		if t, err := time.Parse(layout, s); err == nil {
			l.Time = t.UnixMilli()
			return nil
		}
	}
	return fault.Invalid(fault.Quote(text) + " must be a record's number, or a time with its offset from UTC, " +
		"such as 2026-03-01T09:30:00Z or 2026-03-01T10:30:00+01:00")
}

func (l Limit) isTime() bool { return l.Time != End.Time }

func (l Limit) allows(p Point) bool { return p.Record <= l.Record && p.Time <= l.Time }

func (l Limit) String() string {
	if l.isTime() {
		return period.UTC.Format(l.Time)
	}
	return fmt.Sprint("record ", l.Record)
}
