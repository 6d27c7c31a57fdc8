package boarddef

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
)

// Parse reads the arguments of LB.CREATE that follow the key. It does not look
// the zone up.
func Parse(args [][]byte) (d *Definition, adopt bool, err error) {
	p := parser{Builder: NewBuilder(), args: args}
	for len(p.args) > 0 && p.err == nil {
		p.parseClause()
	}
	d, err = p.Finish()
	return d, slices.Contains(p.seen, "ADOPT"), err
}

// A parser gives words to a Builder. After an error it reads only empty words.
type parser struct {
	*Builder
	args   [][]byte
	clause string   // what an error calls the clause that is being read
	seen   []string // the clauses so far that may not repeat
}

var clauses = []string{
	"BY", "FIELD", "LET", "GROUP", "PROFILE", "PERIOD", "COMBINE",
	"QUALIFY", "TIES", "RANKS", "CAP", "REMEMBER", "ZONE", "RETAIN", "CARRY", "TEAMS",
	"DAYSTART", "WEEKSTART", "OPENS", "CLOSES", "GRACE", "ZSET", "ADOPT",
}

const repeatable = 7 // how many of the first clauses may repeat

// word reads the next word. what describes it, in case it is missing.
func (p *parser) word(what string) string {
	if len(p.args) == 0 {
		p.fail(p.clause + " needs " + what)
	}
	if p.err != nil {
		return ""
	}
	word := p.args[0]
	p.args = p.args[1:]
	return string(word)
}

func keywordIndex(word string, keywords []string) int {
	return slices.IndexFunc(keywords, func(k string) bool { return len(word) == len(k) && strings.EqualFold(word, k) })
}

// take reads the next word if it is the keyword, which then names the clause.
func (p *parser) take(keyword string) bool {
	found := len(p.args) > 0 && keywordIndex(string(p.args[0]), []string{keyword}) == 0
	if found {
		p.clause, p.args = keyword, p.args[1:]
	}
	return found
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
	word := p.word(wholeNumber(least))
	n, fit := number.Int.Parse([]byte(word))
	if fit != number.Fits || n < least || strconv.FormatInt(n, 10) != word {
		p.fail(p.clause + " needs " + wholeNumber(least) + ", not " + fault.Quote(word))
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
	p.clause = clauses[i]
	if slices.Contains(p.seen, p.clause) {
		p.fail(p.clause + " is given twice")
	} else if i >= repeatable {
		p.seen = append(p.seen, p.clause)
	}
	switch p.clause {
	case "BY":
		p.parseTerm()
	case "FIELD":
		p.parseType(p.word("a name and a type"))
	case "LET":
		p.Let(p.word("a name and an expression"), p.word("a name and an expression"))
	case "GROUP":
		p.parseGroup()
	case "PROFILE":
		p.Profile(p.word("a field"))
	case "QUALIFY":
		p.Qualify(p.word("a field and a value"), p.word("a field and a value"))
	case "PERIOD":
		p.parsePeriod()
	case "TIES":
		p.parseTies()
	case "RANKS":
		p.Ranks(RanksShared+Ranks(p.choice(ranksWords[RanksShared:]...)), p.count(1))
	case "CAP":
		p.Cap(p.count(1))
	case "REMEMBER":
		p.Remember(p.count(1))
	case "ZONE":
		p.Zone(p.word("the name of a time zone, such as Europe/Paris"))
	case "RETAIN":
		p.Retain(p.count(0))
	case "CARRY":
		p.Carry()
	case "TEAMS":
		p.Teams(p.count(1))
	case "COMBINE":
		p.parseCombine(p.word("a field, and SUM, MAX, MIN or LAST"))
	case "DAYSTART":
		p.DayStart(p.word("a time of day, such as 04:00"))
	case "WEEKSTART":
		p.parseWeekStart()
	case "OPENS":
		p.Opens(p.time())
	case "CLOSES":
		p.Closes(p.time())
	case "GRACE":
		p.Grace(p.count(0))
	case "ZSET":
		p.ZSet()
	}
}

func (p *parser) parseTerm() {
	word := p.word("a field or a ratio, and ASC or DESC")
	term := p.term(word)
	p.clause = "BY " + fault.Quote(word)
	p.addTerm(word, term, p.choice("ASC", "DESC") == 1)
}

// parseType reads the type of the named field.
func (p *parser) parseType(name string) {
	p.field(name) // a fault in the name is reported before one in the type
	p.clause = "FIELD " + fault.Quote(name)
	switch word := typeWords[p.choice(typeWords...)]; word {
	case "INT":
		p.declare(name, number.Int, false)
	case "FLOAT":
		p.declare(name, number.Float, false)
	case "TEXT":
		p.declare(name, number.Text, false)
	case "DECIMAL":
		p.declare(name, p.digits(word, 1), false)
	case "DURATION":
		p.declare(name, p.digits(word, 0), true)
	}
}

var typeWords = []string{"INT", "FLOAT", "TEXT", "DECIMAL", "DURATION"}

// digits reads how many digits after the point a type has.
func (p *parser) digits(typeWord string, least int64) number.Type {
	p.clause += " " + typeWord
	digits := p.count(least)
	if digits > number.MaxDigits {
		p.fail(fmt.Sprintf("%s has %d to %d digits after the point, not %d", p.clause, least, number.MaxDigits, digits))
	}
	return number.Type(digits)
}

func (p *parser) parseTies() {
	p.clause = "TIES"
	p.def.Ties = table.Ties(p.choice(tiesWords...))
}
