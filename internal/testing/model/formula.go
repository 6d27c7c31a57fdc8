package model

import (
	"math/big"
	"regexp"
	"slices"
	"strings"
)

// A formula is the expression of a LET.
type formula struct {
	text   string   // without spaces, and with min and max in small letters
	fields []string // from left to right
	root   *node
}

// A node is an operator with two operands, a field or a constant.
type node struct {
	operator, field, constant string
	left, right               *node
}

var (
	namePattern     = regexp.MustCompile(`^[\pL_][\pL\pM\p{Nd}_]*$`)
	constantPattern = regexp.MustCompile(`^\d+(\.\d+)?$`)
	tokenPattern    = regexp.MustCompile(`[\pL\pM\p{Nd}_.]+|[^ ]`)
)

type formulaParser struct {
	words
	fields []string
}

func parseFormula(text string) *formula {
	tokens := tokenPattern.FindAllString(text, -1)
	for i, token := range tokens {
		if token == "(" && i > 0 {
			tokens[i-1] = strings.ToLower(tokens[i-1])
		}
	}
	p := &formulaParser{words: words{tokens}}
	root := p.sum()
	require(len(text) <= 256 && !p.more() && len(p.fields) > 0)
	return &formula{strings.Join(tokens, ""), p.fields, root}
}

func (p *formulaParser) sum() *node {
	n := p.product()
	for p.more() && (p.rest[0] == "+" || p.rest[0] == "-") {
		n = &node{operator: p.next(), left: n, right: p.product()}
	}
	return n
}

func (p *formulaParser) product() *node {
	n := p.factor()
	for p.take("*") {
		n = &node{operator: "*", left: n, right: p.factor()}
	}
	return n
}

func (p *formulaParser) factor() *node {
	switch token := p.next(); {
	case token == "-":
		return &node{operator: "-", left: &node{constant: "0"}, right: p.factor()}
	case token == "(":
		return p.sumUpTo(")")
	case (token == "min" || token == "max") && p.take("("):
		return &node{operator: token, left: p.sumUpTo(","), right: p.sumUpTo(")")}
	case constantPattern.MatchString(token):
		return &node{constant: token}
	default:
		require(namePattern.MatchString(token))
		p.fields = append(p.fields, token)
		return &node{field: token}
	}
}

func (p *formulaParser) sumUpTo(end string) *node {
	n := p.sum()
	require(p.take(end))
	return n
}

// digits returns how many digits after the point the node can yield.
func (n *node) digits(d *definition) int {
	switch {
	case n.field != "":
		return d.field(n.field).digits
	case n.constant != "":
		_, fraction, _ := strings.Cut(n.constant, ".")
		return len(fraction)
	case n.operator == "*":
		return n.left.digits(d) + n.right.digits(d)
	}
	return max(n.left.digits(d), n.right.digits(d))
}

func (f *formula) same(other *formula) bool { return other != nil && f.text == other.text }

// of returns the formula's exact result, or nil if all its fields are unset.
func (f *formula) of(v values) *value {
	if !slices.ContainsFunc(f.fields, func(name string) bool { return v[name] != nil }) {
		return nil
	}
	return &value{number: f.root.of(v)}
}

func (n *node) of(v values) *big.Rat {
	if n.field != "" {
		return orZero(v[n.field])
	}
	if n.constant != "" {
		return parseNumber(n.constant)
	}
	left, right := n.left.of(v), n.right.of(v)
	switch n.operator {
	case "+":
		return new(big.Rat).Add(left, right)
	case "-":
		return new(big.Rat).Sub(left, right)
	case "*":
		return new(big.Rat).Mul(left, right)
	case "min":
		return slices.MinFunc([]*big.Rat{left, right}, (*big.Rat).Cmp)
	}
	return slices.MaxFunc([]*big.Rat{left, right}, (*big.Rat).Cmp)
}
