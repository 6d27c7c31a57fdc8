package period

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// Always and Never stand for a start and an end that do not exist. They compare as
// one would expect with every instant.
const (
	Always = math.MinInt64
	Never  = math.MaxInt64
)

// ParseTime reads the time that a clause or a command is given: RFC 3339 with an
// offset, or whole Unix milliseconds. It leaves the range to CheckTime.
func ParseTime(clause string, word []byte) (ms int64, err error) {
	if len(word) < len(time.DateOnly) || word[len("2006-01")] != '-' {
		ms, err = strconv.ParseInt(string(word), 10, 64)
	} else {
		var t time.Time
		t, err = time.Parse(time.RFC3339, strings.ToUpper(string(word)))
		ms = t.UnixMilli()
	}
	if err != nil {
		return 0, fault.Invalid(clause + " needs a time in RFC 3339, such as 2026-01-31T09:00:00Z, or in Unix milliseconds, not " + fault.Quote(word))
	}
	return ms, nil
}

// CheckTime refuses a time that the clock can never show.
func CheckTime(clause string, ms int64) error {
	if ms < 0 || ms > MaxTime {
		return fault.Invalid(clause + " needs a time from 1970 to the end of 9999-12-30")
	}
	return nil
}
