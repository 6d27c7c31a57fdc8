// Package syntax turns the one-line syntax of a command into the tree of
// arguments that COMMAND DOCS returns, from which redis-cli makes its hints.
//
//	WORD      a keyword
//	word      a value
//	[a b]     optional
//	<a b>     a group
//	[a|b]     alternatives, in either kind of brackets
//	a...      a repeats, whether it is a word or brackets
package syntax

import (
	"fmt"
	"regexp"
	"strings"
)

// A Type is what kind of argument it is, by the name that COMMAND DOCS uses.
type Type string

// The types of argument.
const (
	Value   Type = "string"
	Key     Type = "key"
	Keyword Type = "pure-token"
	Block   Type = "block" // all of its Arguments, in order
	OneOf   Type = "oneof" // one of its Arguments
)

// An Argument is a node of the tree.
type Argument struct {
	Name         string
	Type         Type
	Token        string // the keyword that comes before it or, for a Keyword, that it is
	Optional     bool
	Repeats      bool
	TokenRepeats bool // the Token comes before each repetition
	Arguments    []Argument
}

var lexeme = regexp.MustCompile(`\.\.\.|[\[\]<>|]|[^\s\[\]<>|.]+`)

// Parse reads the syntax of a command's arguments.
func Parse(text string) ([]Argument, error) {
	p := parser{rest: lexeme.FindAllString(text, -1)}
	arguments := p.sequence()
	if p.failed || len(p.rest) > 0 {
		return nil, fmt.Errorf("the syntax %q has a misplaced bracket, bar or ellipsis", text)
	}
	return arguments, nil
}

type parser struct {
	rest   []string
	failed bool
}

func (p *parser) take(lexeme string) bool {
	if len(p.rest) == 0 || p.rest[0] != lexeme {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

// sequence reads arguments as far as a closing bracket or a bar.
func (p *parser) sequence() []Argument {
	var arguments []Argument
	for len(p.rest) > 0 && !strings.ContainsAny(p.rest[0], "]>|.") {
		var argument Argument
		switch {
		case p.take("["):
			argument = p.alternatives("]")
			argument.Optional = true
		case p.take("<"):
			argument = p.alternatives(">")
		default:
			argument, p.rest = word(p.rest[0]), p.rest[1:]
		}
		if p.take("...") {
			argument.Repeats, argument.TokenRepeats = true, argument.Token != ""
		}
		arguments = append(arguments, argument)
	}
	return arguments
}

func (p *parser) alternatives(closing string) Argument {
	var choices []Argument
	for more := true; more; more = p.take("|") {
		sequence := p.sequence()
		if len(sequence) == 0 {
			p.failed = true
			return Argument{}
		}
		choices = append(choices, join(sequence))
	}
	p.failed = p.failed || !p.take(closing)
	if len(choices) == 1 {
		return choices[0]
	}
	return Argument{Name: choices[0].Name + "-or-other", Type: OneOf, Arguments: choices}
}

// join makes one argument of a sequence. A keyword at its start becomes the
// token of the rest, by which redis-cli knows the clause wherever it is typed.
func join(sequence []Argument) Argument {
	first := sequence[0]
	if len(sequence) == 1 {
		return first
	}
	if first.Type != Keyword || first.Optional || first.Repeats {
		return Argument{Name: first.Name + "-block", Type: Block, Arguments: sequence}
	}
	if only := sequence[1]; len(sequence) == 2 && only.Token == "" && !only.Optional {
		only.Token = first.Token
		return only
	}
	return Argument{Name: first.Name, Type: Block, Token: first.Token, Arguments: sequence[1:]}
}

func word(text string) Argument {
	switch {
	case text == strings.ToUpper(text):
		return Argument{Name: strings.ToLower(text), Type: Keyword, Token: text}
	case text == "key":
		return Argument{Name: text, Type: Key}
	}
	return Argument{Name: text, Type: Value}
}
