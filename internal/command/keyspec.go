package command

import (
	"cmp"
	"slices"
)

// Access says what a command does with a key. It follows Redis's access lists,
// where a write whose reply is only a count does not read its key.
type Access uint8

// The kinds of access. A key may be both Read and Written.
const (
	Read    Access = 1 << iota // the reply, or another key, may show what the key holds
	Written                    // the key may be created, changed or deleted

	// Inspected is neither: the reply shows only existence, type or size.
	Inspected Access = 0
)

// A KeySpec says which arguments of a command are keys, and how it uses them.
type KeySpec struct {
	first, last, step int // as in COMMAND INFO: a negative last counts from the end
	count             int // if not 0, the argument that says how many keys follow it
	access            Access
	readOptions       []string // options that make the keys Read too
	// find, unless nil, is AppendKeys for keys that only parsing the command can find.
	find func(keys []Key, args [][]byte) ([]Key, bool)
}

func keyAt(index int, access Access) KeySpec {
	return KeySpec{first: index, last: index, step: 1, access: access}
}

// oneKey declares that the first argument is a key.
func oneKey(access Access) []KeySpec { return []KeySpec{keyAt(1, access)} }

// SubcommandKey declares that the argument after the subcommand is a key.
func SubcommandKey(access Access) []KeySpec { return []KeySpec{keyAt(2, access)} }

// writtenKey declares that the first argument is a key that is written, and
// that is read too if one of readOptions follows the second argument.
func writtenKey(readOptions ...string) []KeySpec {
	spec := keyAt(1, Written)
	spec.readOptions = readOptions
	return []KeySpec{spec}
}

// AllKeys declares that every argument is a key.
func AllKeys(access Access) []KeySpec {
	return []KeySpec{{first: 1, last: -1, step: 1, access: access}}
}

// countedKeys declares that the argument at index says how many keys follow it.
func countedKeys(index int, access Access) []KeySpec {
	return []KeySpec{{count: index, access: access}}
}

// foundKeys declares keys that a function finds. Each has at least the given access.
func foundKeys(find func([]Key, [][]byte) ([]Key, bool), access Access) []KeySpec {
	return []KeySpec{{find: find, step: 1, access: access}}
}

// readIfAny returns Read if any of args is one of the options.
func readIfAny(args [][]byte, options []string) Access {
	for _, option := range options {
		if slices.ContainsFunc(args, func(arg []byte) bool { return Is(arg, option) }) {
			return Read
		}
	}
	return Inspected
}

// A Key is an argument that names a key.
type Key struct {
	Name   []byte
	Access Access
}

// AppendKeys appends the keys among args, which the command must accept. It
// reports false if args give a number of keys that cannot be right. The command
// then fails before it uses any key.
func (cmd *Command) AppendKeys(keys []Key, args [][]byte) (_ []Key, ok bool) {
	for _, spec := range cmd.Keys {
		if spec.find != nil {
			found, ok := spec.find(nil, args) // Passing keys would move the callers' arrays to the heap.
			return append(keys, found...), ok
		}
		if spec.last < 0 {
			spec.last += len(args)
		}
		if spec.count > 0 {
			n, err := ParseInt(args[spec.count])
			if err != nil || n < 1 || n >= int64(len(args)-spec.count) {
				return keys, false
			}
			spec.first, spec.last, spec.step = spec.count+1, spec.count+int(n), 1
		}
		if spec.readOptions != nil {
			spec.access |= readIfAny(args[3:], spec.readOptions)
		}
		for i := spec.first; i <= spec.last; i += spec.step {
			keys = append(keys, Key{args[i], spec.access})
		}
	}
	return keys, true
}

// HasOneKey reports whether the command's first argument is its only key.
func (cmd *Command) HasOneKey() bool { return len(cmd.Keys) == 1 && cmd.Keys[0].last == 1 }

// KeyNames returns the names of the keys that the command may look at, or all if
// it names none, as SCAN does.
func (cmd *Command) KeyNames(args [][]byte) (names [][]byte, all bool) {
	keys, _ := cmd.AppendKeys(nil, args) // If their number is wrong, the handler says so.
	for _, key := range keys {
		names = append(names, key.Name)
	}
	return names, len(cmd.Keys) == 0 || cmd.Is(AnyKey)
}

// keyPositions sums up the keys as COMMAND INFO does: the range of those whose
// places are fixed, and whether there are others.
func (cmd *Command) keyPositions() (first, last, step int, movable bool) {
	for _, spec := range cmd.Keys {
		if spec.count > 0 || spec.find != nil {
			movable = true
		} else {
			first, last, step = cmp.Or(first, spec.first), spec.last, spec.step
		}
	}
	return first, last, step, movable
}
