package boarddef

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// codeLevel1 codes a definition as wire.Level1 stores it: the list of its
// Arguments. The reader below knows just the words that the first release
// printed, and never changes, whatever Parse comes to accept or refuse. A
// definition that it cannot read back needs a later level.
func (d *Definition) codeLevel1(c *wire.Codec) {
	var words []string
	read := d
	if !c.Decoding() {
		words, read = d.Arguments(), withDefaults()
	}
	wire.List(c, &words, (*wire.Codec).String)
	r := level1Reader{Definition: read, words: words}
	for len(r.words) > 0 && !r.failed {
		r.clause()
	}
	if read.Periods == nil {
		read.Periods = allTime
	}
	c.Check(!r.failed, "a board's definition is not valid")
	if !c.Decoding() && (r.failed || !reflect.DeepEqual(read, d)) {
		c.Need(wire.Level2)
	}
}

type level1Reader struct {
	*Definition
	words  []string
	failed bool
}

func (r *level1Reader) require(ok bool) { r.failed = r.failed || !ok }

func (r *level1Reader) word() string {
	if len(r.words) == 0 {
		r.failed = true
		return ""
	}
	word := r.words[0]
	r.words = r.words[1:]
	return word
}

func (r *level1Reader) choice(words ...string) int {
	i := slices.Index(words, r.word())
	r.require(i >= 0)
	return max(i, 0)
}

func (r *level1Reader) count() int64 {
	n, err := strconv.ParseInt(r.word(), 10, 64)
	r.require(err == nil)
	return n
}

func (r *level1Reader) field(name string) int {
	if r.FieldIndex([]byte(name)) < 0 {
		r.Fields = append(r.Fields, Field{Name: name})
		r.require(len(r.Fields) <= MaxFields)
	}
	return r.FieldIndex([]byte(name))
}

func (r *level1Reader) clause() {
	switch r.word() {
	case "BY":
		name, divisor, ratio := strings.Cut(r.word(), "/")
		term := Term{Field: r.field(name), Divisor: -1, Desc: r.choice("ASC", "DESC") == 1}
		if ratio {
			term.Divisor = r.field(divisor)
		}
		r.Terms = append(r.Terms, term)
	case "FIELD":
		i := r.field(r.word())
		r.Fields[i].Type = r.fieldType()
	case "PERIOD":
		r.Periods = append(r.Periods, r.kind())
	case "CARRY":
		r.Carry = len(r.Terms)
	case "TIES":
		r.Ties = table.Ties(r.choice("FIRST", "LAST", "MEMBER"))
	case "RANKS":
		r.Ranks, r.RankTerms = RanksShared+Ranks(r.choice("SHARED", "DENSE")), r.count()
	case "CAP":
		r.Cap = r.count()
	case "REMEMBER":
		r.Remember = r.count()
	case "ZONE":
		r.Zone = r.word()
	case "RETAIN":
		r.Retain = r.count()
	case "TEAMS":
		r.Teams = r.count()
	default:
		r.failed = true
	}
}

func (r *level1Reader) fieldType() number.Type {
	plain := []number.Type{number.Int, number.Float, number.Text}
	if i := r.choice("INT", "FLOAT", "TEXT", "DECIMAL"); i < len(plain) {
		return plain[i]
	}
	digits := r.count()
	r.require(1 <= digits && digits <= number.MaxDigits)
	return number.Type(digits)
}

func (r *level1Reader) kind() period.Kind {
	unit := period.Unit(r.choice("all", "day", "week", "month", "quarter", "year", "season"))
	if unit != period.Season {
		return period.Kind{Unit: unit}
	}
	kind, err := period.NewSeason(r.word(), r.count())
	r.require(err == nil)
	return kind
}
