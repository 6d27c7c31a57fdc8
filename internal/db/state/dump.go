package state

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/value/board"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
	"github.com/tiebreakdb/tiebreak/internal/wire"
)

// A dump is one board on its way to another database:
//
//	"TIEBKBRD"
//	in the encoding of package wire:
//	    the level, the bytes of memory that the board takes, the time,
//	    the rules of the board's zone, the board
//	uint32, little-endian: the CRC-32C of all before it
const (
	dumpMagic = "TIEBKBRD"
	dumpLevel = wire.Level2 // the first level that has dumps
)

// WriteDump streams a dump of b, which may be frozen, as it is at the time now.
func WriteDump(w io.Writer, b *board.Board, now int64) error {
	sum := crc32.New(castagnoli)
	summed := io.MultiWriter(w, sum)
	if _, err := io.WriteString(summed, dumpMagic); err != nil {
		return err
	}
	e, level, zone := wire.NewEncoder(summed), wire.Newest, b.Zone()
	e.Codec().CodeLevel(&level)
	e.Int(int64(b.Memory()))
	e.Int(now)
	period.CodeZone(e.Codec(), &zone)
	b.Save(e)
	if err := e.Flush(); err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, sum.Sum32())
}

// DumpedMemory returns how much memory a board took where it was dumped, from the
// first piece of its dump. ok is false if that piece does not say.
func DumpedMemory(firstPiece []byte) (size int64, ok bool) {
	body, isDump := bytes.CutPrefix(firstPiece, []byte(dumpMagic))
	d := wire.NewDecoder(bytes.NewReader(body))
	d.Codec().CodeLevel(new(wire.Level))
	size = d.Int()
	return size, isDump && d.Err() == nil
}

// LoadDump returns the board in a dump, brought up to the State's time. The dump
// may be cut into pieces anywhere, and may have been made by anyone. After an
// error the State is unchanged, and otherwise the caller puts the board under a key.
//
// All boards of a zone share its rules, and a dump must not move the periods of
// other boards. So the dump's rules count only if the State has none for that zone.
func (sp *Space) LoadDump(pieces [][]byte) (*board.Board, error) {
	s := sp.state
	body, err := openDump(pieces)
	if err != nil {
		return nil, err
	}
	d := wire.NewDecoder(body)
	var level wire.Level
	var zone *period.Zone
	d.Codec().CodeLevel(&level)
	d.Int() // see DumpedMemory
	dumped := d.Int()
	period.CodeZone(d.Codec(), &zone)
	switch {
	case d.Err() != nil:
		return nil, badDump(d.Err())
	case level < dumpLevel || level > s.level:
		return nil, fault.Invalid(fmt.Sprintf("the dump is in format %d, and this server's data in format %d", level, s.level))
	case dumped < 0 || dumped > period.MaxTime:
		return nil, fault.Invalid("the dump's time is out of range")
	}
	if known := s.zones[zone.Name()]; known != nil {
		zone = known
	} else if !s.hasRoomFor(zone) {
		return nil, fault.Invalid("the dump brings the time zone " + fault.Quote(zone.Name()) + ", and the data already holds as many zones as it may")
	}
	zones := map[string]*period.Zone{zone.Name(): zone}
	// A dump from a later time loads if the same periods are open now.
	b := board.Load(d, func(name string) *period.Zone { return zones[name] }, min(dumped, s.now))
	err = d.Finish()
	if err != nil && dumped > s.now {
		return nil, fmt.Errorf("%w: it was made at %s, and the time here is only %s",
			badDump(err), period.UTC.Format(dumped), period.UTC.Format(s.now))
	}
	if err == nil {
		err = b.Verify()
	}
	if err != nil {
		return nil, badDump(err)
	}
	s.zones[zone.Name()] = zone
	b.EndPeriods(s.now, s.level)
	return b, nil
}

// badDump blames the request: the cause's own kind would say that stored data is damaged.
func badDump(cause error) error {
	return fault.Invalid("the dump cannot be restored: " + cause.Error())
}

// openDump verifies a dump's first bytes and its checksum, and returns what lies between.
func openDump(pieces [][]byte) (io.Reader, error) {
	var size int64
	for _, piece := range pieces {
		size += int64(len(piece))
	}
	body := joined(pieces)
	magic := make([]byte, len(dumpMagic))
	if _, err := io.ReadFull(body, magic); err != nil || string(magic) != dumpMagic {
		return nil, fault.Invalid("that is not a dump of a board: LB.DUMP makes one")
	}
	all, sum := joined(pieces), crc32.New(castagnoli)
	var stored uint32
	_, _ = io.CopyN(sum, all, size-crc32.Size) // all has that many bytes
	if binary.Read(all, binary.LittleEndian, &stored) != nil || stored != sum.Sum32() {
		return nil, fault.Invalid("the dump fails its checksum: a piece is missing or damaged")
	}
	return io.LimitReader(body, size-int64(len(dumpMagic))-crc32.Size), nil
}

func joined(pieces [][]byte) io.Reader {
	readers := make([]io.Reader, len(pieces))
	for i, piece := range pieces {
		readers[i] = bytes.NewReader(piece)
	}
	return io.MultiReader(readers...)
}
