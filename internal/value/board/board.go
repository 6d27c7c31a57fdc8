// Package board holds the rules of a board: what a write does, how periods end,
// and what each view shows. The Go API and the server both go through it, so
// they cannot disagree. Package boarddef has the definition.
//
// A board has a series of periods for each kind. A period has a table of members,
// and may have one of teams. Those tables know members, teams and groups by their
// numbers in the board's two rosters. Only a board with the single period "all" keeps its
// members' names in their rows, and has just the marked members in its roster.
//
// Time is an argument, and a method that returns an error has changed nothing.
package board

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/paged"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
	"github.com/tiebreakdb/tiebreak/internal/value/period"
)

// The longest names, in bytes.
const (
	MaxName  = 4 << 10 // of a member or a team
	MaxToken = 128
)

// A Board is one row for each member in each period, ranked. A game may have a
// hundred thousand small ones, so what many do not need is behind a pointer.
type Board struct {
	schema *schema
	zone   *period.Zone
	epochs *paged.Epochs

	series   []series // by Definition.Periods
	arrivals int64    // writes so far

	// finalFloor is a moment that has been GRACE old under an earlier definition, or period.Always.
	finalFloor int64

	// groups has the names of teams, and the values of TEXT groups. The rosters are
	// nil until they are needed; see members.go for their words.
	members, groups *table.Roster
	profiles        *table.Rows
	remembered      *table.Rows
	former          *formerSchema

	hidden   uint32 // members
	sweepDue bool   // Tidy has a roster to sweep
	phase    phase
}

// New returns an empty board whose first periods are those that hold now.
func New(d *boarddef.Definition, zone *period.Zone, now int64) *Board {
	b := &Board{schema: schemaOf(d), zone: zone, epochs: new(paged.Epochs), series: make([]series, len(d.Periods)), finalFloor: period.Always}
	for kind := range b.series {
		b.startSeries(kind, now)
	}
	b.age(now)
	return b
}

// Type returns what TYPE calls a Board.
func (b *Board) Type() string {
	if b.schema.def.ZSet {
		return "zset"
	}
	return "board"
}

// Definition returns the board's definition.
func (b *Board) Definition() *boarddef.Definition { return b.schema.def }

// Len returns the number of ranked rows in the open period of the first kind.
func (b *Board) Len() int { return b.series[0].rows.members.Len(table.All) }

// Hidden returns the number of members that are marked as hidden.
func (b *Board) Hidden() int { return int(b.hidden) }

// Epochs returns the epochs of the board's pages.
func (b *Board) Epochs() *paged.Epochs { return b.epochs }

// Fork returns a Board that shares its pages with b. One of the two must be frozen.
// It takes the same time however many periods the board keeps.
func (b *Board) Fork() *Board {
	fork := *b
	fork.series, fork.members, fork.groups = slices.Clone(b.series), b.members.Fork(), b.groups.Fork()
	return &fork
}

// Clone returns a copy of b, which may be frozen, that shares no page with it.
func (b *Board) Clone() *Board {
	c, epochs := b.Fork(), new(paged.Epochs)
	c.epochs, c.members, c.groups, c.remembered = epochs, b.members.Clone(epochs), b.groups.Clone(epochs), b.remembered.Clone(epochs)
	c.profiles = b.profiles.Clone(epochs)
	for i := range c.series {
		s := &c.series[i]
		s.closed, s.ends = s.closed.Clone(epochs), slices.Clone(s.ends)
	}
	for p := range c.allRows {
		p.members, p.teams, p.leagues.filling = p.members.Clone(epochs), p.teams.Clone(epochs), p.leagues.filling.Clone(epochs)
	}
	return c
}

// Memory returns about how many bytes the board takes. The schema is not among
// them, since boards with the same definition share one.
func (b *Board) Memory() int {
	n := int(unsafe.Sizeof(*b)+unsafe.Sizeof(*b.epochs)) + len(b.series)*int(unsafe.Sizeof(series{})) +
		b.members.Memory() + b.groups.Memory() + b.profiles.Memory() + b.remembered.Memory()
	for i := range b.series {
		n += b.series[i].closed.Memory() + cap(b.series[i].ends)*int(unsafe.Sizeof(int64(0)))
	}
	for p := range b.allRows {
		n += p.members.Memory() + p.teams.Memory() + p.leagues.filling.Memory()
	}
	return n
}

// CheckName checks the length of a member's or a team's name.
func CheckName(what string, name []byte) error {
	if len(name) == 0 || len(name) > MaxName {
		return fault.Invalid(fmt.Sprintf("%s is 1 to %d bytes long, and %s has %d", what, MaxName, fault.Quote(name), len(name)))
	}
	return nil
}

// CheckMembers returns an error unless a board with the definition d takes the members.
func CheckMembers(d *boarddef.Definition, members ...[]byte) error {
	if d.ZSet {
		return nil
	}
	for _, member := range members {
		if err := CheckName("a member", member); err != nil {
			return err
		}
	}
	return nil
}

// needTeams returns an error that names a clause or command, unless the board
// has teams.
func (b *Board) needTeams(what string) error {
	if b.schema.teams == nil {
		return fault.Invalid(what + " needs a board with teams: create it with TEAMS")
	}
	return nil
}

// Vacant reports whether the board has neither a hidden mark nor a row in the open
// period of its first kind.
func (b *Board) Vacant() bool { return b.hidden == 0 && b.series[0].rows.members.Size() == 0 }
