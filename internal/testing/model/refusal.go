package model

// A refusal unwinds a command. It holds the words that the error must contain.
// Of two faults either may be reported, so those that need no words go first.
type refusal struct{ words []string }

func require(condition bool, words ...string) {
	if !condition {
		panic(&refusal{words})
	}
}

// attempt calls f, and returns its refusal or nil.
func attempt(f func()) (refused *refusal) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *refusal:
			refused = r
		default:
			panic(r)
		}
	}()
	f()
	return nil
}

// mentioning calls f, and adds a word to its refusal.
func mentioning(word string, f func()) {
	if r := attempt(f); r != nil {
		require(false, append(r.words, word)...)
	}
}
