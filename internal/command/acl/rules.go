// Package acl says who may do what, in the syntax of Redis's access lists.
//
// [Users] checks passwords, and gives each [User] its [Rules]. Rules know commands
// only by name and category: command.Command.Permit applies them to a call.
package acl

import (
	"errors"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/command/glob"
)

// Rules say which commands a user may call, on which keys and channels. They never
// change, and hold no secret. A nil *Rules allows everything.
type Rules struct {
	user     string
	text     string
	commands []commandRule // the last one that applies decides
	keys     []pattern
	channels []pattern

	allKeys, allChannels bool
}

// A commandRule allows or forbids either categories or the command of a name.
type commandRule struct {
	allow      bool
	categories Categories
	name       string // such as "client", with all its subcommands, or "client|list"
}

// A pattern matches the names of keys or of channels.
type pattern struct {
	*glob.Pattern
	text        string
	read, write bool // only of keys
}

// User returns the name of the user whose rules these are. r must not be nil.
func (r *Rules) User() string { return r.user }

// AllowsCommand reports whether the user may call the command of a full name, such
// as "get" or "client|list", which has the given categories.
func (r *Rules) AllowsCommand(name string, categories Categories) bool {
	if r == nil {
		return true
	}
	parent, _, _ := strings.Cut(name, "|")
	for _, rule := range slices.Backward(r.commands) {
		if rule.categories&categories != 0 || rule.name == name || rule.name == parent {
			return rule.allow
		}
	}
	return false
}

// AllowsAllKeys reports whether the user may read and write every key.
func (r *Rules) AllowsAllKeys() bool { return r == nil || r.allKeys }

// AllowsKey reports whether the user may read a key, write it, or both. As in Redis, one
// pattern must allow both, and any pattern lets the user see that a key exists.
func (r *Rules) AllowsKey(key []byte, read, write bool) bool {
	return r.AllowsAllKeys() || slices.ContainsFunc(r.keys, func(p pattern) bool {
		return (p.read || !read) && (p.write || !write) && (p.text == "*" || p.Match(key))
	})
}

// AllowsChannel reports whether the user may publish or subscribe to a channel.
func (r *Rules) AllowsChannel(channel []byte) bool {
	return r == nil || r.allChannels || slices.ContainsFunc(r.channels, func(p pattern) bool { return p.Match(channel) })
}

// AllowsChannelPattern reports whether the user may subscribe to a pattern. As in
// Redis, a rule must have the very same pattern.
func (r *Rules) AllowsChannelPattern(text []byte) bool {
	return r == nil || r.allChannels || slices.ContainsFunc(r.channels, func(p pattern) bool { return p.text == string(text) })
}

// Encode returns the form in which a log record stores the rules: the user's name
// and the rules as they were written, such as "game ~game:* +@all -@dangerous".
// Rules that allow everything are stored as "".
//
// A replay judges a script's commands by these words. So the categories and keys
// of a command that scripts may call are part of the stored format.
func (r *Rules) Encode() string {
	if r == nil {
		return ""
	}
	return r.text
}

// DecodeRules returns the rules that Encode made text of. It compiles their
// patterns, so a caller that meets the same text often should keep the result.
func DecodeRules(text string) (*Rules, error) {
	if text == "" {
		return nil, nil
	}
	words := strings.Split(text, " ")
	r := newRules(words[0])
	for _, word := range words[1:] {
		if err := r.add(word, func(string) bool { return true }); err != nil {
			return nil, err
		}
	}
	return r.orNil(), nil
}

func newRules(user string) *Rules { return &Rules{user: user, text: user} }

// orNil returns nil in place of rules that allow everything.
func (r *Rules) orNil() *Rules {
	forbids := func(rule commandRule) bool { return !rule.allow }
	if r.allKeys && r.allChannels && len(r.commands) > 0 && r.commands[0].categories == All && !slices.ContainsFunc(r.commands, forbids) {
		return nil
	}
	return r
}

var (
	errNoRule     = errors.New("it is not a rule")
	errAfterAll   = errors.New("it has no effect after the pattern *, which allows all")
	errNoCommand  = errors.New("there is no such command; COMMAND LIST shows the names")
	errNoCategory = errors.New("there is no such category; ACL CAT shows the names")
)

var ruleAliases = map[string]string{"allkeys": "~*", "allchannels": "&*", "allcommands": "+@all"}

// add adds one rule about commands, keys or channels.
func (r *Rules) add(word string, isCommand func(name string) bool) error {
	if alias, ok := ruleAliases[strings.ToLower(word)]; ok {
		word = alias
	}
	r.text += " " + word
	access, text, isKey := strings.Cut(word, "~")
	access = strings.ToUpper(access)
	switch {
	case strings.HasPrefix(word, "+") || strings.HasPrefix(word, "-"):
		return r.addCommand(word[0] == '+', strings.ToLower(word[1:]), isCommand)
	case strings.HasPrefix(word, "&"):
		return r.addChannel(word[1:])
	case isKey && slices.Contains([]string{"", "%R", "%W", "%RW", "%WR"}, access):
		return r.addKey(text, access != "%W", access != "%R")
	}
	return errNoRule
}

func (r *Rules) addCommand(allow bool, name string, isCommand func(string) bool) error {
	rule := commandRule{allow: allow}
	switch category, isCategory := strings.CutPrefix(name, "@"); {
	case name == "@all":
		rule.categories, r.commands = All, nil
	case isCategory && Category(category) == 0:
		return errNoCategory
	case isCategory:
		rule.categories = Category(category)
	case isCommand(name):
		rule.name = name
	default:
		return errNoCommand
	}
	r.commands = append(r.commands, rule)
	return nil
}

func (r *Rules) addKey(text string, read, write bool) error {
	if r.allKeys && text != "*" {
		return errAfterAll
	}
	p, err := findOrAdd(&r.keys, text)
	if err != nil {
		return err
	}
	p.read, p.write = p.read || read, p.write || write
	r.allKeys = text == "*" && p.read && p.write
	return nil
}

func (r *Rules) addChannel(text string) error {
	if r.allChannels && text != "*" {
		return errAfterAll
	}
	r.allChannels = text == "*"
	_, err := findOrAdd(&r.channels, text)
	return err
}

func findOrAdd(patterns *[]pattern, text string) (*pattern, error) {
	i := slices.IndexFunc(*patterns, func(p pattern) bool { return p.text == text })
	if i < 0 {
		compiled, err := glob.Compile([]byte(text))
		if err != nil {
			return nil, err
		}
		i, *patterns = len(*patterns), append(*patterns, pattern{Pattern: compiled, text: text})
	}
	return &(*patterns)[i], nil
}
