package model

import (
	"math/big"
	"slices"
)

type league struct {
	per  *value // what its rows had in the PER field
	free int    // seats
}

// takeSeat returns the number of the league that a new row joins.
func (t *table) takeSeat(per *value) *value {
	t.opened = slices.Clone(t.opened)
	i := slices.IndexFunc(t.opened, func(l league) bool { return l.free > 0 && l.per.equal(per) })
	if i < 0 {
		i, t.opened = len(t.opened), append(t.opened, league{per, t.leagues.size})
	}
	t.opened[i].free--
	return &value{number: big.NewRat(int64(i+1), 1)}
}
