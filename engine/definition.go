package engine

import (
	"slices"
	"strconv"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

// A Definition says what a board holds and how it ranks. Only By is needed.
// A board has at most one of Cap, Teams and [Carry].
//
// A Definition survives encoding/json, with every clause.
type Definition struct {
	// By orders the rows, term by term.
	By []Term
	// Fields gives a type to fields that By names, which are otherwise [Int],
	// and adds fields that do not affect the rank. A row has the fields of By
	// first, then these, and then any that only Computed or Groups names.
	Fields []Field `json:",omitzero"`
	// Computed makes fields follow from others.
	Computed []Computed `json:",omitzero"`
	// Qualify, unless zero, leaves a row unranked until it reaches the threshold.
	Qualify Threshold `json:",omitzero"`
	// Profiles names the fields that belong to the member, such as a display name.
	// The board remembers their values, and each new row starts with them.
	Profiles []string `json:",omitzero"`
	// Groups adds up to eight rankings among rows that have something in common.
	Groups []Group `json:",omitzero"`
	// Ties orders rows that are equal in every term. The default is [TiesFirst].
	Ties Ties `json:",omitzero"`
	// Ranks lets rows share a rank. By default none do.
	Ranks Ranks `json:",omitzero"`
	// Cap, unless 0, keeps only that many of the best rows of each period.
	Cap int `json:",omitzero"`
	// Remember is how long an [ID] is remembered, in whole seconds. The default
	// is ten minutes. [Board.Info] reports at most the 292 years that a Duration holds.
	Remember time.Duration `json:",omitzero"`
	// Periods gives the board one series of tables for each kind. Writes go to
	// all of them, and reads by default to the first. The default is [AllTime].
	Periods []PeriodKind `json:",omitzero"`
	// Combined says how a window of [Last] combines the fields that it names.
	Combined []Combined `json:",omitzero"`
	// Zone is the IANA name of the zone in which periods end. The default is UTC.
	Zone string `json:",omitzero"`
	// DayStart is the time of day at which a date begins, in whole minutes. Weeks,
	// months and the other kinds that are made of days follow it.
	DayStart time.Duration `json:",omitzero"`
	// WeekStart is the day on which a week begins, such as new(time.Sunday). The default is Monday.
	WeekStart *time.Weekday `json:",omitzero"`
	// Opens and Closes, unless zero, bound the time in which the board takes writes. At
	// Closes every period ends, and the last of each kind stays as the result.
	Opens, Closes time.Time `json:",omitzero"`
	// Grace is how long after its end a period becomes final, in whole seconds. Until
	// then it takes writes with [At], and follows [Board.Hide].
	Grace time.Duration `json:",omitzero"`
	// Retain limits the closed periods that are kept. By default all are.
	Retain Retention `json:",omitzero"`
	// Teams, unless 0, adds a table of teams, ranked by that many of the terms.
	Teams int `json:",omitzero"`
	// ZSet makes the board pass for a Redis sorted set in all but its order. The first
	// term's field is then a [Float] unless Fields says otherwise, and may be infinite.
	// Any string is a member. Under a [Template] with the same definition, the key is
	// deleted with its last row.
	ZSet bool `json:",omitzero"`
	// FieldsFirst puts a row's Fields before those that only By names, as does an
	// LB.CREATE that has its FIELD clauses first.
	FieldsFirst bool `json:",omitzero"`
}

// A Field is a column of a board.
type Field struct {
	Name string
	Type Type
}

// A Type is the type of a field.
type Type string

// The types, with [Decimal] and [Duration].
const (
	Int   Type = "INT"   // whole numbers within ±(2^63 − 1)
	Float Type = "FLOAT" // finite 64-bit floats
	Text  Type = "TEXT"  // up to 64 KiB; cannot be a term
)

// Decimal is the type of exact numbers with 1 to 9 digits after the point.
func Decimal(digits int) Type { return Type("DECIMAL " + strconv.Itoa(digits)) }

// Duration is the type of seconds with 0 to 9 digits after the point. It works like
// a [Decimal], and also takes a [time.Duration] or a string such as "1:29.179".
func Duration(digits int) Type { return Type("DURATION " + strconv.Itoa(digits)) }

// build checks d, and returns it in the form that boards have.
func (d *Definition) build() (*boarddef.Definition, error) {
	b := boarddef.NewBuilder()
	if i := slices.IndexFunc(d.Fields, func(f Field) bool { return f.Type == "" }); i >= 0 {
		return nil, fault.Invalid("field " + fault.Quote(d.Fields[i].Name) + " has no Type")
	}
	if d.Remember%time.Second != 0 {
		return nil, fault.Invalid("Remember is a whole number of seconds, not " + d.Remember.String())
	}
	if d.FieldsFirst {
		d.buildFields(b)
		d.buildTerms(b)
	} else {
		d.buildTerms(b)
		d.buildFields(b)
	}
	d.buildRoles(b)
	d.buildCombined(b)
	if err := d.buildSchedule(b); err != nil {
		return nil, err
	}
	if d.Ties != "" {
		b.Ties(string(d.Ties))
	}
	if d.Ranks != (Ranks{}) {
		b.Ranks(d.Ranks.kind, int64(d.Ranks.terms))
	}
	if d.Cap != 0 {
		b.Cap(int64(d.Cap))
	}
	if d.Remember != 0 {
		b.Remember(int64(d.Remember / time.Second))
	}
	if d.Zone != "" {
		b.Zone(d.Zone)
	}
	if d.Retain.limited {
		b.Retain(int64(d.Retain.periods))
	}
	if d.Teams != 0 {
		b.Teams(int64(d.Teams))
	}
	if d.ZSet {
		b.ZSet()
	}
	return b.Finish()
}

func (d *Definition) buildTerms(b *boarddef.Builder) {
	for _, t := range d.By {
		if t == Carry() {
			b.Carry()
		} else {
			b.By(t.name, t.Descending())
		}
	}
}

func (d *Definition) buildFields(b *boarddef.Builder) {
	for _, f := range d.Fields {
		b.Field(f.Name, string(f.Type))
	}
}

// definitionOf returns d with every default spelled out.
func definitionOf(d *boarddef.Definition) Definition {
	def := Definition{
		Ties:        [...]Ties{table.TiesFirst: TiesFirst, table.TiesLast: TiesLast, table.TiesMember: TiesMember}[d.Ties],
		Ranks:       Ranks{d.Ranks, int(d.RankTerms)},
		Cap:         int(d.Cap),
		Remember:    wholeSeconds(d.Remember),
		Zone:        d.Zone,
		Teams:       int(d.Teams),
		ZSet:        d.ZSet,
		FieldsFirst: !d.TermsFirst(),
	}
	for i, t := range d.Terms {
		term := Asc(d.TermName(t))
		if t.Desc {
			term = Desc(term.name)
		}
		def.By = append(def.By, term)
		if i+1 == d.Carry {
			def.By = append(def.By, Carry())
		}
	}
	for _, f := range d.Fields {
		def.Fields = append(def.Fields, Field{f.Name, Type(f.TypeName())})
	}
	def.addSchedule(d)
	if d.Retain != boarddef.RetainAll {
		def.Retain = RetainLast(int(d.Retain))
	}
	def.addRoles(d)
	def.addCombined(d)
	return def
}
