package syntax

import (
	"reflect"
	"testing"
)

func TestParse(t *testing.T) {
	value := func(name string) Argument { return Argument{Name: name, Type: Value} }
	asc, desc := word("ASC"), word("DESC")
	direction := Argument{Name: "asc-or-other", Type: OneOf, Arguments: []Argument{asc, desc}}
	for text, want := range map[string][]Argument{
		"":               nil,
		"key member...":  {{Name: "key", Type: Key}, {Name: "member", Type: Value, Repeats: true}},
		"[CH]":           {{Name: "ch", Type: Keyword, Token: "CH", Optional: true}},
		"[CAP n]":        {{Name: "n", Type: Value, Token: "CAP", Optional: true}},
		"[WEIGHTS w...]": {{Name: "w", Type: Value, Token: "WEIGHTS", Optional: true, Repeats: true}},
		"<score member>...": {
			{Name: "score-block", Type: Block, Repeats: true, Arguments: []Argument{value("score"), value("member")}},
		},
		"<BY term <ASC|DESC>>...": {
			{Name: "by", Type: Block, Token: "BY", Repeats: true, TokenRepeats: true, Arguments: []Argument{value("term"), direction}},
		},
	} {
		if got, err := Parse(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v; want %+v", text, got, err, want)
		}
	}
	for _, text := range []string{"[a", "a]", "[a>", "[]", "a|b", "[a|]", "... a", "a......"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("%q: got %+v, want an error", text, got)
		}
	}
}
