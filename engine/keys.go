package engine

import (
	"errors"
	"strings"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/db/op"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// Boards returns, in order, the keys of the boards that start with prefix. A long list
// is read in parts, so a board that comes or goes meanwhile may or may not be in it.
func (db *DB) Boards(prefix string) (keys []string, err error) {
	for start := prefix; ; start = keys[len(keys)-1] + "\x00" {
		end := len(keys) + longRows
		err := db.core().Read(space, func(sp *state.Space) error {
			for key := range sp.BoardsFrom(start) {
				name := string(key.Name())
				if len(keys) == end || !strings.HasPrefix(name, prefix) {
					break
				}
				keys = append(keys, name)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if len(keys) < end {
			return keys, nil
		}
	}
}

// Delete deletes keys, and returns how many existed. A board's definition goes
// with its rows.
func (db *DB) Delete(keys ...string) (int, error) {
	o := op.Delete{Keys: borrowAll(keys)}
	err := db.write(&o)
	return o.Deleted, err
}

// Rename moves a board or a sorted set, with its expiry, to another key. If that key
// exists, the error is [ErrConflict]. Handles keep their keys.
func (db *DB) Rename(from, to string) error { return db.rename(from, to, false) }

// ForceRename is like [DB.Rename], but replaces a key that exists, in one step.
func (db *DB) ForceRename(from, to string) error { return db.rename(from, to, true) }

func (db *DB) rename(from, to string, force bool) error {
	o := op.Rename{From: borrow(from), To: borrow(to), OnlyNew: !force}
	err := db.write(&o)
	switch {
	case errors.Is(err, op.ErrNoKey):
		return errNoKey(from)
	case err == nil && !o.Applied && !force:
		return errKeyTaken(to, "ForceRename")
	}
	return err
}

// Copy copies a board or a sorted set, with its expiry, to another key. If that key
// exists, the error is [ErrConflict]. The original goes on taking writes meanwhile.
func (db *DB) Copy(from, to string) error { return db.copy(from, to, false) }

// ForceCopy is like [DB.Copy], but replaces a key that exists, in one step.
func (db *DB) ForceCopy(from, to string) error { return db.copy(from, to, true) }

func (db *DB) copy(from, to string, force bool) error {
	o := op.Copy{From: borrow(from), To: borrow(to), Replace: force}
	err := db.write(&o)
	switch {
	case err != nil || o.Applied:
		return err
	case o.Found:
		return errKeyTaken(to, "ForceCopy")
	}
	return errNoKey(from)
}

// SetExpiry has a key deleted at a time, or at once if that has passed. With the zero
// time the key is kept for good.
func (db *DB) SetExpiry(key string, at time.Time) error {
	if at.Year() > 9999 {
		return fault.Invalid("an expiry is before the year 10000, or the zero time for none, not " + at.String())
	}
	o := op.Expire{Key: borrow(key)}
	if !at.IsZero() {
		o.Expiry = op.Expiry{Base: op.FromEpoch, Millis: millisOf(at)}
	}
	err := db.write(&o)
	if err == nil && !o.Applied {
		return errNoKey(key)
	}
	return err
}

// Expiry returns when a key is deleted, in UTC, or the zero time if it has no expiry.
func (db *DB) Expiry(key string) (at time.Time, err error) {
	err = db.core().ReadKeys(space, func(sp *state.Space) error {
		found := sp.Find(borrow(key))
		if !found.Exists() {
			return errNoKey(key)
		}
		at = timeOf(found.Expiry())
		return nil
	}, borrow(key))
	return at, err
}

func errNoKey(key string) error { return fault.New(ErrNoBoard, "there is no key "+fault.Quote(key)) }

func errKeyTaken(key, force string) error {
	return fault.New(ErrConflict, "key "+fault.Quote(key)+" exists: "+force+" replaces it")
}
