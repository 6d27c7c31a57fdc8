package dict

// A Loader adds many rows to a Dict, faster than Add: it indexes them in
// groups, whose cache misses overlap.
type Loader struct {
	dict    *Dict
	pending [32]entry
	n       int
	twice   bool
	loaded  uint64
}

// Load returns a Loader for d, which cannot be searched until that is finished.
func (d *Dict) Load() Loader { return Loader{dict: d} }

// Append adds a row of zeros.
func (l *Loader) Append(name []byte) ID {
	if l.n == len(l.pending) {
		l.Finish()
	}
	id := l.dict.push(name)
	l.pending[l.n] = entry{HashOf(name), id}
	l.n++
	return id
}

// Finish indexes the last rows, and reports whether all names were distinct.
func (l *Loader) Finish() bool {
	d, pending := l.dict, l.pending[:l.n]
	for _, e := range pending {
		l.loaded += d.TouchSlot(e.hash)
	}
	for _, e := range pending {
		if _, collides := d.Guess(e.hash); collides {
			if _, found := d.Find(d.Name(e.id)); found {
				l.twice = true
				continue
			}
		}
		d.index.insert(e)
	}
	l.n = 0
	return !l.twice
}
