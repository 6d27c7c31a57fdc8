package boarddef

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/fault"
)

var (
	// A token is one sign, or a word: all that lies between signs and spaces.
	tokenPattern    = regexp.MustCompile(`[-+*/(),]|[^-+*/(),\s]+`)
	constantPattern = regexp.MustCompile(`^[0-9]+(\.[0-9]+)?$`)
)

// parseExpression reads this grammar, and asks field for the index of each name:
//
//	sum     = product { ("+" | "-") product }
//	product = factor { "*" factor }
//	factor  = "-" factor | "(" sum ")" | ("min" | "max") "(" sum "," sum ")" | constant | name
//
// Stored definitions hold the text, so the grammar may grow but never shrink.
func parseExpression(text string, field func(name string) int) (*Expression, error) {
	if len(text) > MaxExpression {
		return nil, fmt.Errorf("an expression is at most %d bytes, not %d", MaxExpression, len(text))
	}
	p := expressionParser{tokens: tokenPattern.FindAllString(text, -1), field: field}
	if slices.Contains(p.tokens, "/") {
		return nil, errors.New("an expression cannot divide: rank by a ratio, as in BY total/count")
	}
	root := p.sum()
	if p.peek() != "" {
		p.fail("+, - or *")
	}
	switch {
	case p.err != nil:
		return nil, p.err
	case len(p.fields) == 0:
		return nil, errors.New("an expression names at least one field")
	}
	return &Expression{text: strings.Join(p.tokens, ""), root: root, fields: p.fields}, nil
}

// An expressionParser keeps its first error, and then reads no more tokens.
type expressionParser struct {
	tokens []string
	next   int
	field  func(name string) int
	fields []int
	err    error
}

// peek returns the next token, or "" at the end.
func (p *expressionParser) peek() string {
	if p.err != nil || p.next == len(p.tokens) {
		return ""
	}
	return p.tokens[p.next]
}

// take reads the next token if it is the given sign.
func (p *expressionParser) take(sign string) bool {
	found := p.peek() == sign
	if found {
		p.next++
	}
	return found
}

func (p *expressionParser) require(sign string) {
	if !p.take(sign) {
		p.fail("'" + sign + "'")
	}
}

func (p *expressionParser) fail(expected string) {
	if token := p.peek(); token != "" {
		p.err = fmt.Errorf("the expression has %s where it needs %s", fault.Quote(token), expected)
	} else if p.err == nil {
		p.err = fmt.Errorf("the expression ends where it needs %s", expected)
	}
}

func (p *expressionParser) sum() *node {
	n := p.product()
	for {
		switch {
		case p.take("+"):
			n = &node{operator: opAdd, left: n, right: p.product()}
		case p.take("-"):
			n = &node{operator: opSubtract, left: n, right: p.product()}
		default:
			return n
		}
	}
}

func (p *expressionParser) product() *node {
	n := p.factor()
	for p.take("*") {
		n = &node{operator: opMultiply, left: n, right: p.factor()}
	}
	return n
}

func (p *expressionParser) factor() *node {
	switch token := p.peek(); {
	case p.take("-"):
		return &node{operator: opSubtract, left: constant("0"), right: p.factor()}
	case p.take("("):
		defer p.require(")")
		return p.sum()
	case constantPattern.MatchString(token):
		p.next++
		return constant(token)
	case token == "" || strings.ContainsAny(token[:1], "+*),.0123456789"):
		p.fail("a field, or a constant such as 3 or 0.5")
		return nil
	}
	return p.name()
}

// name reads a field, or a function if a bracket follows.
func (p *expressionParser) name() *node {
	name := &p.tokens[p.next]
	p.next++
	if i := keywordIndex(*name, []string{"min", "max"}); i >= 0 && p.take("(") {
		*name = strings.ToLower(*name)
		n := &node{operator: opMin + operator(i), left: p.sum()}
		p.require(",")
		n.right = p.sum()
		p.require(")")
		return n
	}
	field := p.field(*name)
	if !slices.Contains(p.fields, field) {
		p.fields = append(p.fields, field)
	}
	return &node{operator: opField, field: field}
}

func constant(token string) *node {
	whole, fraction, _ := strings.Cut(token, ".")
	value, _ := new(big.Int).SetString(whole+fraction, 10) // they are digits
	return &node{operator: opConstant, constant: value, digits: len(fraction)}
}
