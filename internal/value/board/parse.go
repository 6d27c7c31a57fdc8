package board

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// ParseDefinition reads the arguments of LB.CREATE that follow the key. It
// does not look the zone up.
func ParseDefinition(args [][]byte) (d *Definition, adopt bool, err error) {
	p := parser{args: args, Definition: &Definition{Remember: DefaultRemember, Zone: period.UTC.Name(), Retain: RetainAll}}
	for len(p.args) > 0 && p.err == nil {
		p.parseClause()
	}
	if p.Periods == nil {
		p.Periods = allTime
	}
	if p.err == nil {
		p.err = p.check()
	}
	if p.err != nil {
		return nil, false, p.err
	}
	return p.Definition, slices.Contains(p.seen, "ADOPT"), nil
}

// A parser keeps its first error, and reads nothing but empty words after it.
type parser struct {
	*Definition
	args     [][]byte
	clause   string
	seen     []string // the clauses that may not repeat
	declared [MaxFields]bool
	err      error
}

var clauses = []string{"BY", "FIELD", "PERIOD", "TIES", "RANKS", "CAP", "REMEMBER", "ZONE", "RETAIN", "CARRY", "TEAMS", "ADOPT"}

const repeatable = 3 // the first of clauses

func (p *parser) fail(message string) {
	if p.err == nil {
		p.err = fault.Invalid(message)
	}
}

func (p *parser) word(what string) []byte {
	if len(p.args) == 0 {
		p.fail(p.clause + " needs " + what)
	}
	if p.err != nil {
		return nil
	}
	word := p.args[0]
	p.args = p.args[1:]
	return word
}

func keywordIndex(word []byte, keywords []string) int {
	return slices.IndexFunc(keywords, func(k string) bool {
		return len(word) == len(k) && strings.EqualFold(string(word), k)
	})
}

// choice reads one of some keywords, and returns its index.
func (p *parser) choice(keywords ...string) int {
	last := len(keywords) - 1
	what := strings.Join(keywords[:last], ", ") + " or " + keywords[last]
	word := p.word(what)
	i := keywordIndex(word, keywords)
	if i < 0 {
		p.fail(p.clause + " needs " + what + ", not " + fault.Quote(word))
	}
	return max(i, 0)
}

// count reads a plain integer: no plus sign and no leading zero, as in Redis.
func (p *parser) count(least int64) int64 {
	what := "a whole number of at least " + strconv.FormatInt(least, 10)
	word := p.word(what)
	n, fit := number.Int.Parse(word)
	if fit != number.Fits || n < least || strconv.FormatInt(n, 10) != string(word) {
		p.fail(p.clause + " needs " + what + ", not " + fault.Quote(word))
	}
	return n
}

func (p *parser) parseClause() {
	word := p.word("a clause")
	i := keywordIndex(word, clauses)
	if i < 0 {
		p.fail("unknown clause " + fault.Quote(word) + ": a definition has " + strings.Join(clauses, ", "))
		return
	}
	if p.clause = clauses[i]; slices.Contains(p.seen, p.clause) {
		p.fail(p.clause + " is given twice")
	} else if i >= repeatable {
		p.seen = append(p.seen, p.clause)
	}
	switch p.clause {
	case "BY":
		p.parseTerm()
	case "FIELD":
		p.parseField()
	case "PERIOD":
		p.parsePeriod()
	case "TIES":
		p.Ties = table.Ties(p.choice(tiesWords...))
	case "RANKS":
		p.Ranks = RanksShared + Ranks(p.choice(ranksWords[RanksShared:]...))
		p.RankTerms = p.count(1)
	case "CAP":
		p.Cap = p.count(1)
	case "REMEMBER":
		p.Remember = p.count(1)
	case "ZONE":
		p.Zone = string(p.word("the name of a time zone, such as Europe/Paris"))
	case "RETAIN":
		p.Retain = p.count(0)
	case "CARRY":
		if p.Carry = len(p.Terms); p.Carry == 0 {
			p.fail(errCarryTerm.Error())
		}
	case "TEAMS":
		p.Teams = p.count(1)
	}
}

func (p *parser) parseTerm() {
	word := p.word("a field or a ratio, and ASC or DESC")
	name, divisor, ratio := bytes.Cut(word, []byte{'/'})
	if ratio && (len(name) == 0 || len(divisor) == 0 || bytes.ContainsRune(divisor, '/')) {
		p.fail("term " + fault.Quote(word) + " is no ratio: write two fields, as in total/count")
	}
	t := Term{Field: p.field(name), Divisor: -1}
	if ratio {
		t.Divisor = p.field(divisor)
	}
	p.clause = "BY " + fault.Quote(word)
	t.Desc = p.choice("ASC", "DESC") == 1
	if slices.ContainsFunc(p.Terms, func(o Term) bool { return o.Field == t.Field && o.Divisor == t.Divisor }) {
		p.fail("term " + fault.Quote(word) + " is in two BY clauses")
	}
	if p.Terms = append(p.Terms, t); len(p.Terms) > MaxTerms {
		p.fail(fmt.Sprintf("a board has at most %d BY terms", MaxTerms))
	}
}

func (p *parser) parseField() {
	name := p.word("a name and a type")
	i := p.field(name)
	p.clause = "FIELD " + fault.Quote(name)
	kind := [...]number.Type{number.Int, number.Float, number.Text, 1}[p.choice("INT", "FLOAT", "TEXT", "DECIMAL")]
	if kind == 1 {
		p.clause += " DECIMAL"
		digits := p.count(1)
		kind = number.Type(digits)
		if digits > number.MaxDigits {
			p.fail(fmt.Sprintf("%s has 1 to %d digits after the point, not %d", p.clause, number.MaxDigits, digits))
		}
	}
	if p.declared[i] {
		p.fail("field " + fault.Quote(name) + " is declared twice")
	}
	if p.err == nil {
		p.Fields[i].Type, p.declared[i] = kind, true
	}
}

// field returns the index of a field, which it adds on its first mention.
func (p *parser) field(name []byte) int {
	if i := fieldIndex(p.Fields, name); i >= 0 {
		return i
	}
	if !validFieldName(name) {
		p.fail(fmt.Sprintf("%s is no name for a field: use up to %d bytes of letters, digits and _, and do not start with a digit",
			fault.Quote(name), MaxFieldName))
	}
	if len(p.Fields) == MaxFields {
		p.fail(fmt.Sprintf("a board has at most %d fields", MaxFields))
	}
	if p.err != nil {
		return 0
	}
	p.Fields = append(p.Fields, Field{Name: string(name)})
	return len(p.Fields) - 1
}

func fieldIndex(fields []Field, name []byte) int {
	for i := range fields {
		if fields[i].Name == string(name) {
			return i
		}
	}
	return -1
}

func validFieldName(name []byte) bool {
	if len(name) == 0 || len(name) > MaxFieldName {
		return false
	}
	for i, r := range string(name) {
		if follows := unicode.IsDigit(r) || unicode.IsMark(r); r != '_' && !unicode.IsLetter(r) && (i == 0 || !follows) {
			return false
		}
	}
	return true
}

func (p *parser) parsePeriod() {
	const what = "all, day, week, month, quarter, year or season"
	word := p.word(what)
	unit, ok := period.ParseUnit(word)
	if !ok {
		p.fail("PERIOD needs " + what + ", not " + fault.Quote(word))
	}
	kind := period.Kind{Unit: unit}
	if unit == period.Season {
		p.clause = "PERIOD season"
		first, days := p.word("a first day and a number of days"), p.count(1)
		if p.err == nil {
			kind, p.err = period.NewSeason(string(first), days)
		}
	}
	if slices.ContainsFunc(p.Periods, func(k period.Kind) bool { return k.Unit == unit }) {
		p.fail("PERIOD " + unit.String() + " is given twice")
	}
	p.Periods = append(p.Periods, kind)
}
