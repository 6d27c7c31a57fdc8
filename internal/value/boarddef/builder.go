package boarddef

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
)

// A Builder makes a Definition, with one call for each clause. Parse and the Go
// API both use it, so they accept the same definitions and give the same errors.
// It keeps its first error for Finish.
type Builder struct {
	def        *Definition
	declared   [MaxFields]bool // the fields that a FIELD clause has named
	references []func()        // the clauses that Finish applies
	err        error
}

// NewBuilder returns a Builder that has been given no clause.
func NewBuilder() *Builder { return &Builder{def: withDefaults()} }

// Finish returns the definition, or the first error.
func (b *Builder) Finish() (*Definition, error) {
	if b.def.Periods == nil {
		b.def.Periods = allTime
	}
	b.applyScoreType()
	for _, apply := range b.references {
		apply()
	}
	if b.err == nil {
		b.err = b.def.compile()
	}
	if b.err != nil {
		return nil, b.err
	}
	return b.def, nil
}

// failWith keeps err, which may be nil, unless there is an earlier error.
func (b *Builder) failWith(err error) {
	if b.err == nil {
		b.err = err
	}
}

func (b *Builder) fail(message string) { b.failWith(fault.Invalid(message)) }

// By adds a term: a field, or a ratio such as total/count.
func (b *Builder) By(term string, desc bool) { b.addTerm(term, b.term(term), desc) }

// term finds the fields of a term, and adds those that are new.
func (b *Builder) term(term string) Term {
	name, divisor, ratio := strings.Cut(term, "/")
	if ratio && (name == "" || divisor == "" || strings.Contains(divisor, "/")) {
		b.fail("term " + fault.Quote(term) + " is no ratio: write two fields, as in total/count")
	}
	t := Term{Field: b.field(name), Divisor: -1}
	if ratio {
		t.Divisor = b.field(divisor)
	}
	return t
}

func (b *Builder) addTerm(spelled string, t Term, desc bool) {
	if slices.ContainsFunc(b.def.Terms, func(o Term) bool { return o.Field == t.Field && o.Divisor == t.Divisor }) {
		b.fail("term " + fault.Quote(spelled) + " is in two BY clauses")
	}
	if len(b.def.Terms) == MaxTerms {
		b.fail(fmt.Sprintf("a board has at most %d BY terms", MaxTerms))
	}
	t.Desc = desc
	b.def.Terms = append(b.def.Terms, t)
}

// field returns the index of a field, which it adds on its first mention.
func (b *Builder) field(name string) int {
	if i := b.def.FieldIndex([]byte(name)); i >= 0 {
		return i
	}
	if !validFieldName([]byte(name)) {
		b.fail(fmt.Sprintf("%s is no name for a field: use up to %d bytes of letters, digits and _, and do not start with a digit",
			fault.Quote(name), MaxFieldName))
	}
	if len(b.def.Fields) == MaxFields {
		b.fail(fmt.Sprintf("a board has at most %d fields", MaxFields))
	}
	if b.err != nil {
		return 0
	}
	b.def.Fields = append(b.def.Fields, Field{Name: name})
	return len(b.def.Fields) - 1
}

// Field declares a field, with a type that is spelled as in LB.CREATE.
func (b *Builder) Field(name, fieldType string) {
	b.operands(fieldType, 2, "DECIMAL", "DURATION").parseType(name)
}

func (b *Builder) declare(name string, t number.Type, duration bool) {
	i := b.field(name)
	if b.declared[i] {
		b.fail("field " + fault.Quote(name) + " is declared twice")
	}
	if b.err == nil {
		b.def.Fields[i].Type, b.def.Fields[i].Duration, b.declared[i] = t, duration, true
	}
}

// operands returns a parser of the n words of a value that starts with one of some
// keywords. Any other value is one word, so that an error quotes all of it.
func (b *Builder) operands(value string, n int, keywords ...string) *parser {
	if first, _, _ := strings.Cut(value, " "); !slices.Contains(keywords, first) {
		n = 1
	}
	return &parser{Builder: b, args: bytes.SplitN([]byte(value), []byte(" "), n)}
}

// Carry puts CARRY behind the terms so far.
func (b *Builder) Carry() {
	if b.def.Carry > 0 {
		b.fail("CARRY is given twice")
	}
	if len(b.def.Terms) == 0 {
		b.fail(errCarryTerm.Error())
	}
	b.def.Carry = len(b.def.Terms)
}

// Ties sets the order among ties, which is spelled as in LB.CREATE.
func (b *Builder) Ties(word string) { b.operands(word, 1).parseTies() }

// Ranks sets which rows share a rank.
func (b *Builder) Ranks(kind Ranks, terms int64) {
	b.def.Ranks, b.def.RankTerms = kind, b.atLeast("RANKS", 1, terms)
}

// Cap sets how many rows a period keeps.
func (b *Builder) Cap(rows int64) { b.def.Cap = b.atLeast("CAP", 1, rows) }

// Remember sets for how long a write's ID is remembered.
func (b *Builder) Remember(seconds int64) { b.def.Remember = b.atLeast("REMEMBER", 1, seconds) }

// Zone sets the name of the time zone. It does not look the zone up.
func (b *Builder) Zone(name string) { b.def.Zone = name }

// Retain sets how many closed periods are kept.
func (b *Builder) Retain(periods int64) { b.def.Retain = b.atLeast("RETAIN", 0, periods) }

// Teams sets by how many of the terms teams are ranked.
func (b *Builder) Teams(terms int64) { b.def.Teams = b.atLeast("TEAMS", 1, terms) }

func (b *Builder) atLeast(clause string, least, n int64) int64 {
	if n < least {
		b.fail(clause + " needs " + wholeNumber(least) + ", not " + fault.Quote(strconv.FormatInt(n, 10)))
	}
	return n
}

func wholeNumber(least int64) string {
	return "a whole number of at least " + strconv.FormatInt(least, 10)
}
