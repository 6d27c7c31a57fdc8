package casetest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Reply is a RESP2 value. The zero Reply is nil.
type Reply struct {
	Type  Type
	Text  string // a string, an error's message or an integer's digits
	Items []Reply
}

// A Type tells replies apart, as far as JSON can.
type Type uint8

// The types of reply.
const (
	NilType Type = iota
	StringType
	IntType
	ArrayType
	ErrorType
)

// Nil is the nil reply.
var Nil Reply

// String returns a string reply.
func String(text string) Reply { return Reply{Type: StringType, Text: text} }

// Int returns an integer reply.
func Int(n int) Reply { return Reply{Type: IntType, Text: strconv.Itoa(n)} }

// Array returns an array reply.
func Array(items ...Reply) Reply { return Reply{Type: ArrayType, Items: items} }

// Error returns an error reply.
func Error(words ...string) Reply { return Reply{Type: ErrorType, Text: strings.Join(words, " ")} }

// Matches reports whether r is want, where an error need only contain the
// words of the one wanted, in any letter case.
func (r Reply) Matches(want Reply) bool {
	if r.Type == ErrorType && want.Type == ErrorType {
		missing := func(word string) bool { return !strings.Contains(strings.ToLower(r.Text), word) }
		return !slices.ContainsFunc(strings.Fields(strings.ToLower(want.Text)), missing)
	}
	return r.Type == want.Type && r.Text == want.Text && slices.EqualFunc(r.Items, want.Items, Reply.Matches)
}

// String writes r as a case would.
func (r Reply) String() string {
	if r.Type == ErrorType {
		return "error: " + r.Text
	}
	return r.json()
}

func (r Reply) json() string {
	switch r.Type {
	case StringType:
		return strconv.Quote(r.Text)
	case IntType:
		return r.Text
	case ErrorType:
		return `{"error":` + strconv.Quote(r.Text) + "}"
	case ArrayType:
		items := make([]string, len(r.Items))
		for i, item := range r.Items {
			items[i] = item.json()
		}
		return "[" + strings.Join(items, ",") + "]"
	}
	return "null"
}

func parseReply(text string) (r Reply, err error) {
	if word, words, _ := strings.Cut(text, ":"); word == "error" {
		return Error(strings.Fields(words)...), nil
	}
	if err := json.Unmarshal([]byte(text), &r); err != nil {
		return Nil, fmt.Errorf("the reply: %w", err)
	}
	return r, nil
}

// UnmarshalJSON reads a reply as a case writes it.
func (r *Reply) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case 'n':
		return nil
	case '"':
		r.Type = StringType
		return json.Unmarshal(data, &r.Text)
	case '[':
		r.Type = ArrayType
		return json.Unmarshal(data, &r.Items)
	case '{':
		r.Type = ErrorType
		return json.Unmarshal(data, &struct{ Error *string }{&r.Text})
	}
	r.Type, r.Text = IntType, string(data)
	return json.Unmarshal(data, new(int64))
}
