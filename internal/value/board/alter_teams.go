package board

import (
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/rows/table"
)

// convertTeams gives p, whose members have been converted, the teams' rows of old. A field
// that is new to them, or is computed differently, is added up from the members' rows.
func (a *alteration) convertTeams(old, p *periodRows, open bool) error {
	s := a.schema.teams
	c := a.newConversion(a.old.teamTable(old), old.schema.teams, s)
	sums := map[int]map[table.Row]exactSum{}
	for i, field := range s.source {
		is := &a.schema.def.Fields[field]
		was := old.schema.def.FieldNamed(is.Name)
		if c.sources[i] < 0 || is.Computed() && (!was.Computed() || was.Let.String() != is.Let.String()) {
			c.sources[i], sums[i] = -1, p.sumByTeam(field)
		}
	}
	sorter := new(a.editTeams(p)).NewSorter(old.teams.Size())
	for team := range old.teams.Each {
		words, err := c.words(team)
		if err != nil {
			return err
		}
		for i, source := range c.sources {
			if source >= 0 {
				continue
			}
			total, ok := sums[i][team].word()
			if !ok {
				return errRange(&s.fields[i], " for team "+fault.Quote(c.table.Name(team, nil)))
			}
			words[i] = total
		}
		sorter.Add(&table.Member{Number: team}, words, true)
	}
	sorter.Finish(!open)
	return nil
}

// sumByTeam adds up a field of the members' rows, unranked ones too.
func (p *periodRows) sumByTeam(field int) map[table.Row]exactSum {
	sums := map[table.Row]exactSum{}
	for r := range p.members.Each {
		if team := p.members.Word(r, p.schema.members.teamWord); team != number.Unset {
			sums[table.Row(team)] = sums[table.Row(team)].plus(p.members.Word(r, field))
		}
	}
	return sums
}
