package main

import (
	"fmt"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/tool/remote"
)

// viewFlags choose one of a board's tables.
type viewFlags struct {
	Key    string     `arg:"" help:"The board."`
	Period string     `placeholder:"P" help:"A kind of period (month), an earlier one (month:-1) or a label (2026-03)."`
	Teams  bool       `help:"The table of teams, in place of the members."`
	Where  fieldValue `placeholder:"FIELD=VALUE" help:"Only the rows of one group, ranked among themselves."`
}

func (f *viewFlags) view() remote.View {
	return remote.View{Key: f.Key, Period: f.Period, Teams: f.Teams, Field: f.Where.field, Value: f.Where.value}
}

// A fieldValue is a flag's FIELD=VALUE.
type fieldValue struct{ field, value string }

func (f *fieldValue) UnmarshalText(text []byte) error {
	field, value, found := strings.Cut(string(text), "=")
	if !found || field == "" {
		return fmt.Errorf("%s must start with a field and =", fault.Quote(text))
	}
	*f = fieldValue{field, value}
	return nil
}
