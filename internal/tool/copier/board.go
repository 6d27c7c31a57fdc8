package copier

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/tool/remote"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
)

type entry struct {
	member string
	score  float64
}

// intoBoard writes a sorted set into the board that has its key, or that a template
// makes, with the outcome of LB.CREATE … ADOPT: all of it fits or none is written, and
// tied members keep the order in which Redis listed them. For that the whole set is
// held in memory, since a walk by rank would miss members while others move.
func (c *copier) intoBoard(ctx context.Context, k *key) (err error) {
	definition := k.template
	if definition == nil {
		definition, err = remote.Definition(c.to, k.name)
		if err != nil {
			return writing(err)
		}
	}
	first := definition.Terms[0]
	if first.Divisor >= 0 {
		c.report.fail(k, "the first term of its board is a ratio", "")
		return nil
	}
	entries, err := c.readEntries(ctx, k)
	if err != nil || !c.usable(k) {
		return err
	}
	if err := fit(entries, definition); err != nil {
		c.report.fail(k, "it does not fit its board", err.Error())
		return nil
	}
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.score, b.score), cmp.Compare(a.member, b.member))
	})
	if definition.AdoptsHighestFirst() {
		slices.Reverse(entries)
	}
	var tx transaction
	if k.template != nil {
		tx.add("DEL", k.name)
	} else if definition.ZSet {
		tx.add("ZREMRANGEBYRANK", k.name, "0", "-1") // it is replaced, as a sorted set would be
	}
	for piece := range slices.Chunk(entries, elementsAtOnce) {
		k.elements = k.elements[:0]
		for _, e := range piece {
			k.elements = append(k.elements, e.member, string(number.AppendFloat(nil, e.score)))
		}
		tx.addPiece(k, k.name)
		if err := cmp.Or(c.commit(tx), ctx.Err()); err != nil {
			return fmt.Errorf("the board %s may hold a part of its sorted set: %w", fault.Quote(k.name), err)
		}
		tx = nil
	}
	tx.addExpiry(k)
	return c.commit(tx, k)
}

// readEntries reads the rest of a sorted set whose first piece has been read.
func (c *copier) readEntries(ctx context.Context, k *key) ([]entry, error) {
	scores := map[string]float64{} // a scan may list a member twice
	for {
		for pair := range slices.Chunk(k.elements, 2) {
			score, err := strconv.ParseFloat(pair[1], 64)
			if err != nil {
				return nil, reading(err)
			}
			scores[pair[0]] = score
		}
		if !k.hasMore() {
			break
		}
		if err := c.readPieces(ctx, k); err != nil {
			return nil, err
		}
	}
	entries := make([]entry, 0, len(scores))
	for member, score := range scores {
		entries = append(entries, entry{member, score})
	}
	return entries, nil
}

func fit(entries []entry, d *boarddef.Definition) error {
	field := &d.Fields[d.Terms[0].Field]
	var score []byte
	for _, e := range entries {
		if err := board.CheckMembers(d, []byte(e.member)); err != nil {
			return err
		}
		score = number.AppendFloat(score[:0], e.score)
		if _, err := field.Parse(score); err != nil {
			return fmt.Errorf("the score of %s: %w", fault.Quote(e.member), err)
		}
	}
	return nil
}
