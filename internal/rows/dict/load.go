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

// Loader returns a Loader for d, which cannot be searched until that is finished.
func (d *Dict) Loader() Loader { return Loader{dict: d} }

// Append adds a row of zeros, whose ID is the Dict's Limit.
func (l *Loader) Append(name []byte) ID {
	d := l.dict
	if d.index.Get() == nil {
		_, found := d.search(name)
		l.twice = l.twice || found
		return d.Add(name)
	}
	if l.n == len(l.pending) {
		l.Finish()
	}
	id := d.push()
	d.setName(id, name)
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
			if _, found := d.FindHashed(d.Name(e.id, nil), e.hash); found {
				l.twice = true
				continue
			}
		}
		d.index.Edit(d.epochs).insert(e)
	}
	l.n = 0
	return !l.twice
}
