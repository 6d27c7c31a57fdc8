package model

import (
	"maps"
	"math/big"
	"strconv"
	"strings"
)

// A value is a number or a text, and never changes. Nil is unset.
type value struct {
	number *big.Rat
	text   string
}

var zero = &value{number: new(big.Rat)}

func orZero(v *value) *big.Rat {
	if v == nil {
		return zero.number
	}
	return v.number
}

func plus(a, b *value) *value  { return &value{number: new(big.Rat).Add(orZero(a), orZero(b))} }
func minus(a, b *value) *value { return &value{number: new(big.Rat).Sub(orZero(a), orZero(b))} }

// compare orders two numbers, or two texts.
func (v *value) compare(other *value) int {
	if v.number == nil {
		return strings.Compare(v.text, other.text)
	}
	return v.number.Cmp(other.number)
}

func (v *value) equal(other *value) bool {
	return v == other || v != nil && other != nil && (v.number == nil) == (other.number == nil) && v.compare(other) == 0
}

func (v *value) String() string {
	switch {
	case v == nil:
		return "unset"
	case v.number == nil:
		return strconv.Quote(v.text)
	}
	return v.number.String()
}

// after returns what a write's verb makes of v, with no regard to range.
func (v *value) after(verb string, operand *value) *value {
	switch {
	case verb == "ADD":
		return plus(v, operand)
	case v != nil && verb == "MAX" && v.compare(operand) > 0,
		v != nil && verb == "MIN" && v.compare(operand) < 0:
		return v
	}
	return operand
}

// values are the fields that are set, by name. They never change either.
type values map[string]*value

func (vs values) with(name string, v *value) values {
	result := values{}
	maps.Copy(result, vs)
	result[name] = v
	if v == nil {
		delete(result, name)
	}
	return result
}

func (vs values) equal(other values) bool { return maps.EqualFunc(vs, other, (*value).equal) }
