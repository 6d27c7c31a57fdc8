// Package acl holds the categories of commands, which Redis's access lists use
// to allow or forbid many commands at once.
package acl

// Categories is a set of categories.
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
	Admin
	Fast
	Slow
	Blocking
	Dangerous
	Connection
	Transaction
	Scripting
)

var categoryNames = [...]string{
	"@keyspace", "@read", "@write", "@set", "@sortedset", "@hash", "@string", "@board",
	"@admin", "@fast", "@slow", "@blocking", "@dangerous", "@connection", "@transaction", "@scripting",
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
