package state

import (
	"bytes"
	"strconv"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

func TestDumpsCannotAddZonesWithoutEnd(t *testing.T) {
	s := New()
	s.level = wire.Newest
	restore := func(name string) error {
		d, _, _ := boarddef.Parse(bytes.Fields([]byte("BY score DESC PERIOD day ZONE " + name)))
		zone, _ := period.LoadZone(name)
		var dump bytes.Buffer
		if err := WriteDump(&dump, board.New(d, zone, 0), 0); err != nil {
			t.Fatal(err)
		}
		_, err := s.Space(0).LoadDump([][]byte{dump.Bytes()})
		return err
	}
	if err := restore("Asia/Tokyo"); err != nil {
		t.Fatal(err)
	}
	for i := range 2047 {
		s.zones[strconv.Itoa(i)] = period.UTC
	}
	if err := restore("Asia/Seoul"); err == nil || !strings.Contains(err.Error(), "as many zones") || s.Zone("Asia/Seoul") != nil {
		t.Errorf("one zone too many: %v", err)
	}
	if err := restore("Asia/Tokyo"); err != nil {
		t.Errorf("a zone that is stored: %v", err)
	}
}
