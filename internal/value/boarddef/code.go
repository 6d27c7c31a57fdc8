package boarddef

import (
	"slices"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// The tags of the clauses that a stored definition may have. They never change.
const (
	tagCarry = iota + 1
	tagTies
	tagRanks
	tagCap
	tagRemember
	tagZone
	tagRetain
	tagTeams
	tagQualify
	tagDayStart
	tagWeekStart
	tagOpens
	tagCloses
	tagGrace
	tagZSet
)

// The tags of a stored field's options. They never change.
const (
	tagDuration = iota + 1
	tagLet
	tagProfile
	tagGroup
	tagSize
	tagCombine
)

// Code encodes or decodes a definition. From wire.Level2 on it is stored as
//
//	a list of fields: (name, type, options)
//	a list of terms: (field, divisor or -1, descending, options)
//	a list of kinds of period: (kind, options)
//	an option for each other clause that differs from its default
//
// The defaults are thus part of the format. A decoded definition that no
// board could run on is left nil.
func Code(c *wire.Codec, d **Definition) {
	if c.Decoding() {
		*d = withDefaults()
	}
	if c.Level() < wire.Level2 {
		(*d).codeLevel1(c)
	} else {
		(*d).code(c)
	}
	if c.Decoding() && !(*d).sound() {
		c.Check(false, "a board's definition is not valid")
		*d = nil
	}
}

func (d *Definition) code(c *wire.Codec) {
	wire.List(c, &d.Fields, codeField)
	wire.List(c, &d.Terms, func(c *wire.Codec, t *Term) {
		wire.Int(c, &t.Field)
		wire.Int(c, &t.Divisor)
		c.Bool(&t.Desc)
		c.EndOptions()
	})
	wire.List(c, &d.Periods, func(c *wire.Codec, k *period.Kind) { k.Code(c) })
	if c.Option(tagCarry, d.Carry != 0) {
		wire.Int(c, &d.Carry)
	}
	if c.Option(tagTies, d.Ties != table.TiesFirst) {
		wire.Enum(c, &d.Ties, table.TiesMember)
	}
	if c.Option(tagRanks, d.Ranks != RanksDistinct) {
		wire.Enum(c, &d.Ranks, RanksDense)
		wire.Int(c, &d.RankTerms)
	}
	if c.Option(tagCap, d.Cap != 0) {
		wire.Int(c, &d.Cap)
	}
	if c.Option(tagRemember, d.Remember != DefaultRemember) {
		wire.Int(c, &d.Remember)
	}
	if c.Option(tagZone, d.Zone != period.UTC.Name()) {
		c.String(&d.Zone)
	}
	if c.Option(tagRetain, d.Retain != RetainAll) {
		wire.Int(c, &d.Retain)
	}
	if c.Option(tagTeams, d.Teams != 0) {
		wire.Int(c, &d.Teams)
	}
	if c.Option(tagQualify, d.Qualify.Field != "") {
		c.String(&d.Qualify.Field)
		wire.Int(c, &d.Qualify.Least)
	}
	d.codeSchedule(c)
	c.Flag(tagZSet, &d.ZSet)
	c.EndOptions()
}

// codeField decodes only the text of an expression, which may name later fields.
func codeField(c *wire.Codec, f *Field) {
	c.String(&f.Name)
	wire.Enum(c, &f.Type, number.Text)
	c.Flag(tagDuration, &f.Duration)
	if c.Option(tagLet, f.Computed()) {
		if c.Decoding() {
			f.Let = new(Expression)
		}
		c.String(&f.Let.text)
	}
	c.Flag(tagProfile, &f.Profile)
	c.Flag(tagGroup, &f.Group)
	if c.Option(tagSize, f.Filled()) {
		wire.Int(c, &f.Size)
		c.String(&f.Per)
		c.Check(f.Group && f.Filled(), "a league has no group or no size")
	}
	if c.Option(tagCombine, f.Combine != CombineDefault) {
		wire.Enum(c, &f.Combine, CombineLast)
	}
	c.Check(!f.Duration || f.Type.Exact(), "a duration is not exact")
	c.EndOptions()
}

// parseExpressions completes the expressions that codeField has decoded, and
// reports whether they are valid.
func (d *Definition) parseExpressions() bool {
	for _, i := range d.FieldsWhere((*Field).Computed) {
		e, err := parseExpression(d.Fields[i].Let.text, func(name string) int { return d.FieldIndex([]byte(name)) })
		if err != nil || slices.Contains(e.fields, -1) {
			return false
		}
		d.Fields[i].Let = e
	}
	return true
}

// sound completes a definition that has been decoded, and reports whether a board
// can run on it.
func (d *Definition) sound() bool {
	fields := len(d.Fields)
	strayTerm := func(t Term) bool {
		return t.Field < 0 || t.Field >= fields || t.Divisor < -1 || t.Divisor >= fields
	}
	return fields <= MaxFields && len(d.Terms) <= MaxTerms && !slices.ContainsFunc(d.Terms, strayTerm) &&
		distinct(d.Fields, func(f Field) string { return f.Name }) &&
		distinct(d.Periods, period.Kind.Name) && len(d.Periods) > 0 &&
		0 <= d.Carry && d.Carry <= len(d.Terms) &&
		d.RankTerms >= 0 && (d.RankTerms == 0) == (d.Ranks == RanksDistinct) &&
		d.Cap >= 0 && d.Remember > 0 && d.Retain >= RetainAll && d.Teams >= 0 &&
		d.parseExpressions() && d.compile() == nil
}

func distinct[T any, K comparable](items []T, key func(T) K) bool {
	seen := map[K]bool{}
	for _, item := range items {
		seen[key(item)] = true
	}
	return len(seen) == len(items)
}
