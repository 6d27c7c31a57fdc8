package persist_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"iter"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/db/core"
	"github.com/tiebreakdb/tiebreak/internal/db/state"
	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// decodes runs a decoder, which may find damage, but must take memory only in
// proportion to its input.
func decodes(t *testing.T, input []byte, decode func() error) bool {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := decode()
	runtime.ReadMemStats(&after)
	if took := after.TotalAlloc - before.TotalAlloc; took > uint64(8<<20+2000*len(input)) {
		t.Errorf("decoding %d bytes took %d", len(input), took)
	}
	if err != nil && !errors.Is(err, fault.ErrDamaged) && !strings.Contains(err.Error(), "or a later one") {
		t.Errorf("an error of another kind: %v", err)
	}
	return err == nil
}

// savesAndLoads checks that whatever got into db can be stored and read back.
func savesAndLoads(t *testing.T, db *core.DB) {
	var saved bytes.Buffer
	must(t, db.Snapshot().Save(&saved))
	must(t, core.New(core.Options{}).Restore(&saved))
}

// mutations yields input with each of its bytes in turn replaced by a huge
// number, which tries every length and count that it declares.
func mutations(input []byte) iter.Seq[[]byte] {
	huge := binary.AppendVarint(nil, 1<<26)
	return func(yield func([]byte) bool) {
		for i := range input {
			if !yield(slices.Concat(input[:i], huge, input[i+1:])) {
				return
			}
		}
	}
}

func TestNoMemoryOnADeclaredLength(t *testing.T) {
	for _, s := range samples(t) {
		for _, record := range s.records(t) {
			for bad := range mutations(record) {
				decodes(t, bad, func() error { _, err := core.DecodeRecord(bad); return err })
			}
		}
		for bad := range mutations(s.savedState(t)) {
			decodes(t, bad, func() error { _, err := state.Load(bytes.NewReader(bad)); return err })
		}
	}
}

func FuzzRecord(f *testing.F) {
	for _, s := range samples(f) {
		for _, record := range s.records(f) {
			f.Add(record)
		}
	}
	saved := firstRelease.savedState(f)
	f.Fuzz(func(t *testing.T, record []byte) {
		var batch *core.Batch
		if !decodes(t, record, func() (err error) { batch, err = core.DecodeRecord(record); return err }) {
			return
		}
		db := core.New(core.Options{})
		must(t, db.Restore(bytes.NewReader(saved)))
		db.Apply(batch)
		savesAndLoads(t, db)
	})
}

func FuzzSavedState(f *testing.F) {
	for _, s := range samples(f) {
		f.Add(s.savedState(f))
		f.Add(s.finalState(f))
	}
	records := firstRelease.records(f)
	f.Fuzz(func(t *testing.T, saved []byte) {
		db := core.New(core.Options{})
		if !decodes(t, saved, func() error { return db.Restore(bytes.NewReader(saved)) }) {
			return
		}
		for _, record := range records {
			batch, err := core.DecodeRecord(record)
			must(t, err)
			db.Apply(batch)
		}
		savesAndLoads(t, db)
	})
}
