package state

// ScriptBytes returns about how many bytes all scripts so far have added, whatever has
// been deleted since. A script's record says how high it may take this count. All the
// scripts that were logged before any of them ran thus share the room that there was.
func (s *State) ScriptBytes() int64 { return s.scriptBytes }

// AddScriptBytes counts what a script adds.
func (s *State) AddScriptBytes(n int64) { s.scriptBytes += n }

// FreeAllExpired frees the keys whose time is up, so that Len is the same on every node.
// It is a write, but changes nothing that a read can otherwise see.
func (sp *Space) FreeAllExpired() {
	for sp.expiries.next() <= sp.state.now {
		sp.freeExpired()
	}
}
