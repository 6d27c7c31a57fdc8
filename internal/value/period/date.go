package period

import "time"

// A date is a number of days since 1970-01-01. The calendar holds the dates
// that RFC 3339 can write.
const (
	firstDate = -719528 // 0000-01-01
	lastDate  = 2932896 // 9999-12-31

	second = 1000
	minute = 60 * second
	day    = 24 * 60 * minute
)

// MaxTime is the last instant that the clock may show, 9999-12-30T23:59:59.999Z.
// Its year has four digits in every zone.
const MaxTime = lastDate*day - 1

// midnight returns the start of date in UTC, through which package time does
// the arithmetic of months and ISO weeks.
func midnight(date int64) time.Time { return time.UnixMilli(date * day).UTC() }

func dateOf(t time.Time) int64 { return floorDiv(t.UnixMilli(), day) }

func parseDate(layout, text string) (int64, bool) {
	t, err := time.Parse(layout, text)
	return dateOf(t), err == nil
}

// monthOf counts the months from January of the year 0 to date.
func monthOf(date int64) int64 {
	year, month, _ := midnight(date).Date()
	return int64(year)*12 + int64(month) - 1
}

// firstOfMonth is the inverse of monthOf.
func firstOfMonth(month int64) int64 {
	return dateOf(time.Date(0, time.Month(month+1), 1, 0, 0, 0, 0, time.UTC))
}

// weekOf counts weeks from Monday, 1969-12-29.
func weekOf(date int64) int64 { return floorDiv(date+3, 7) }

func mondayOf(week int64) int64 { return week*7 - 3 }

// A Weekday counts from Monday.
type Weekday uint8

// WeekdayNames has the name of each Weekday.
var WeekdayNames = []string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}

// fromMonday returns how many days a week that starts on d lies after the ISO week
// that holds its fourth day. The two weeks have the same number.
func (d Weekday) fromMonday() int64 { return (int64(d)+3)%7 - 3 }

func floorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}
