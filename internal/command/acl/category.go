package acl

import (
	"slices"
	"strings"
)

// Categories is a set of categories, by which a rule allows or forbids many
// commands at once.
type Categories uint32

// The categories, in the order in which Redis lists them. Board is Tiebreak's own.
const (
	Keyspace Categories = 1 << iota
	Read
	Write
	Set
	SortedSet
	Hash
	String
	Board
	PubSub
	Admin
	Fast
	Slow
	Blocking
	Dangerous
	Connection
	Transaction
	Scripting

	// All holds every category.
	All Categories = 1<<len(categoryNames) - 1
)

var categoryNames = [...]string{
	"@keyspace", "@read", "@write", "@set", "@sortedset", "@hash", "@string", "@board", "@pubsub",
	"@admin", "@fast", "@slow", "@blocking", "@dangerous", "@connection", "@transaction", "@scripting",
	// These have no commands here. They are known so that rules written for Redis can name them.
	"@list", "@array", "@bitmap", "@hyperloglog", "@geo", "@stream",
}

// Category returns the category with a name such as "read", in any letter case,
// or 0 if there is none.
func Category(name string) Categories {
	i := slices.Index(categoryNames[:], "@"+strings.ToLower(name))
	if i < 0 {
		return 0
	}
	return 1 << i
}

// Names returns the names of the categories, such as "@read".
func (c Categories) Names() []string {
	var names []string
	for i, name := range categoryNames {
		if c&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}
