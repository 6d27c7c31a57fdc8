package core

import (
	"cmp"

	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// updateZones compares the stored rules of each time zone with this machine's,
// once for each state that is loaded. It takes the machine's only if they are
// known to be newer.
func (db *DB) updateZones() {
	db.mu.RLock()
	current, now, level := db.state, db.state.Now(), db.state.Level()
	var zones []*period.Zone
	if current != db.zonesChecked.state || level != db.zonesChecked.level {
		zones = current.Zones()
	}
	db.mu.RUnlock()
	if !db.writable() {
		db.zonesChecked.state = nil // a follower may come to lead with other rules
		return
	}
	for _, stored := range zones {
		if rules, err := db.loadZone(stored.Name()); err == nil && db.updateZone(stored, rules, now) != nil {
			return
		}
	}
	db.zonesChecked.state, db.zonesChecked.level = current, level
}

func (db *DB) updateZone(stored, rules *period.Zone, now int64) error {
	// The first level cannot store which release the rules are from.
	newer := db.Level() >= wire.Level2 && rules.Supersedes(stored, now)
	if newer {
		if err := db.Write(0, &op.LearnZone{Zone: rules}); err != nil {
			return err
		}
	}
	logger := db.logger.With("zone", stored.Name(),
		"stored_release", cmp.Or(stored.Release(), "unknown"), "machine_release", cmp.Or(rules.Release(), "unknown"))
	switch same := stored.Agrees(rules, now); {
	case newer && same:
		logger.Info("a time zone's stored rules are confirmed by a later release")
	case newer:
		logger.Info("revised a time zone's rules from this machine's, which are newer")
	case !same:
		logger.Warn("kept a time zone's stored rules, because this machine's differ and are not known to be newer")
	}
	return nil
}

// keepStoredZones has new boards bring the stored rules of their zones. At the
// first level, the rules that a new board brings replace the stored ones.
func (db *DB) keepStoredZones(b *Batch) {
	for i := range b.Steps {
		if create, ok := b.Steps[i].Op.(*op.CreateBoard); ok {
			db.mu.RLock()
			create.Zone = cmp.Or(db.state.Zone(create.Zone.Name()), create.Zone)
			db.mu.RUnlock()
		}
	}
}
