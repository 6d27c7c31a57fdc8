package web_test

import (
	"strings"
	"testing"
)

func TestAHiddenMemberIsMaskedInAFinalPeriod(t *testing.T) {
	s := newSite(t)
	s.run("LB.CLOCK 2026-04-01T00:00:00Z", "LB.HIDE cup <script>")
	const march = "board?key=cup&period=2026-03"
	s.expect(march, rows, "1 ▲ 1 bob blue 6 – | 2 new hidden red 5 – | 3 = cy blue 4 – | 4 ▼ 3 ann red 3 –")
	if page := s.get(march); strings.Contains(page, "script&gt;") || strings.Contains(page, "script%3E") || strings.Contains(page, "onerror") {
		t.Errorf("the page has the name or the text:\n%s", page)
	}
	for _, view := range []string{"", "&view=teams", "&view=team:red"} {
		hidden, unknown := s.get(march+view+"&member=<script>"), s.get(march+view+"&member=<nobody>")
		if strings.ReplaceAll(unknown, "nobody", "script") != hidden {
			t.Errorf("a search in %q tells a hidden member from an unknown one:\n%s", view, hidden)
		}
	}
}

func TestATeamLeadsToItsMembers(t *testing.T) {
	s := newSite(t)
	s.expect(s.follow("board?key=cup&view=teams&period=2026-02", "blue"), rows, "1 bob 8 – | 2 cy 7 –")
	s.expect(s.follow("board?key=cup", "red"), summary, "2026-03 · team red · 2 members · Ends 1 Apr 2026, 00:00 UTC")

	t.Log("What is sought among teams is not sought among members, and a member leads to its team.")
	s.expect("board?key=cup&view=teams&team=red", sought, "2 = red 8")
	s.expect("board?key=cup&view=team:red&team=red", notice, "")
	s.expect("board?key=cup&view=teams&member=ann", sought, "2 = red 8")
}

func TestGroupsAndDurations(t *testing.T) {
	s := newSite(t)
	s.run("LB.CREATE race BY lap ASC FIELD lap DURATION 3 GROUP country GROUP league SIZE 2",
		"LB.WRITE race ann SET lap 1:29.179 SET country DE", "LB.WRITE race bob SET lap 7.5 SET country a:b",
		"LB.WRITE race cy SET lap 3723 SET country DE")
	const race, germans = "board?key=race", "1 ann 1:29.179 DE 1 | 2 cy 1:02:03.000 DE 2"
	s.expect(race, `<option[^>]*>(.*?)<`, "All members | A member's country | country DE | country a:b | A member's league | league 1 | league 2")
	for _, view := range []string{"&group=country&value=DE", "&group=country&member=cy", "&view=group:country:DE", "&view=group:country&member=ann"} {
		s.expect(race+view, rows, germans)
		s.expect(race+view, summary, "country DE · 2 members")
	}
	s.expect(s.follow(race, "a:b"), sought, "1 bob 0:07.500 a:b 1")
	s.expect(race+"&view=group:country:a:b", `selected>(.*?)<`, "country a:b")
	s.expect(race+"&group=league", notice, "Find a member, to see its league.")
	s.expect(s.follow(race+"&group=league&member=bob&rows=1", "Next"), rows, "2 ann 1:29.179 DE 1")
}

func TestAnAddressChoosesColumnsAndTheName(t *testing.T) {
	s := newSite(t)
	s.run("LB.CREATE hall BY score DESC FIELD nick TEXT FIELD wins INT TEAMS 1", "LB.JOIN hall red u2",
		"LB.WRITE hall u1 SET score 2 SET nick Ann SET wins 7", "LB.WRITE hall u2 SET score 1")
	s.expect("board?key=hall&name=nick", rows, "1 Ann 2 7 | 2 u2 red 1 –")
	s.expect(s.follow("board?key=hall&name=nick&columns=wins,score", "Ann"), sought, "1 Ann 7 2")
	s.expect("board?key=hall&name=nick&columns=wins&view=teams", rows, "1 red 1")
}

func TestAnInvisibleNameIsSpelledOut(t *testing.T) {
	s := newSite(t)
	s.run("LB.CREATE ghosts BY n ASC")
	for name, want := range map[string]string{"\u200b": `"\u200b"`, "\u3164\u00a0": `"\u3164\u00a0"`, "\u2800": `"\u2800"`, "\u200b😀": "\u200b😀"} {
		s.run("LB.WRITE ghosts " + name + " SET n 1")
		s.expect(s.follow("board?key=ghosts", strings.ReplaceAll(want, `"`, "&#34;")), `aria-current.*?class="member"[^>]*>(.*?)<`, want)
	}
}

func TestThePageSaysWhenAPeriodEnds(t *testing.T) {
	s := newSite(t)
	s.run("LB.CREATE daily BY n ASC PERIOD day ZONE Europe/Berlin")
	s.expect("board?key=daily", summary, "2026-03-01 · 0 members · Ends 2 Mar 2026, 00:00 Europe/Berlin")
	s.expect("board?key=cup&period=2026-02", summary, "2026-02 · 3 members · Ended 1 Mar 2026, 00:00 UTC Final")

	s.run("LB.CREATE form BY n ASC PERIOD last 7 day PERIOD last 2 day PERIOD day", "LB.WRITE form ann SET n 1")
	s.expect("board?key=form", `<option[^>]*>(.*?)<`, "Last 7 days | Last 2 days | Today")
	s.expect("board?key=form&period=last2", summary, "Last 2 days · 1 member · Moves on 2 Mar 2026, 00:00 UTC")

	s.run("LB.CREATE quiz BY n ASC PERIOD round GRACE 60", "LB.NEXT quiz R1")
	s.expect("board?key=quiz", `<option[^>]*>(.*?)<`, "This round | Round 1")
	s.expect("board?key=quiz", summary, "Round 2 · 0 members")
	s.expect("board?key=quiz&period=R1", summary, "Round 1 · 0 members · Ended 1 Mar 2026, 00:00 UTC Not final")
	s.run("LB.CLOCK 2026-03-01T00:01:00Z")
	s.expect("board?key=quiz&period=R1", summary, "Round 1 · 0 members · Ended 1 Mar 2026, 00:00 UTC Final")
}

func TestAnEventBeforeDuringAndAfter(t *testing.T) {
	s := newSite(t)
	s.run("LB.CREATE fair BY n ASC PERIOD last 2 day PERIOD day PERIOD round OPENS 2026-03-02T09:00:00Z CLOSES 2026-03-03T18:00:00Z GRACE 60")
	for _, c := range []struct{ now, timing, chosen, notice string }{
		{"01T00", "Opens 2 Mar 2026, 09:00 UTC", "2026-03-02", "No member has a rank here yet."},
		{"02T09", "Moves on 3 Mar 2026, 00:00 UTC", "Today", "No member has a rank here yet."},
		{"03T09", "Ends 3 Mar 2026, 18:00 UTC", "Today", "No member has a rank here yet."},
		{"03T18", "Ended 3 Mar 2026, 18:00 UTC Not final", "2026-03-03", "No member has a rank here."},
	} {
		s.run("LB.CLOCK 2026-03-" + c.now + ":00:00Z")
		s.expect("board?key=fair", summary, "Last 2 days · 0 members · "+c.timing)
		s.expect("board?key=fair", notice, c.notice)
		s.expect("board?key=fair&period=day", `selected>(.*?)<`, c.chosen)
	}
}

func TestTheMenuLeavesOutAGroupOfHiddenMembers(t *testing.T) {
	s := newSite(t)
	s.run("LB.CREATE quiz BY n ASC PERIOD round GROUP clan", "LB.WRITE quiz ann SET n 1 SET clan rude", "LB.WRITE quiz bob SET n 2 SET clan owls",
		"LB.WRITE quiz cy SET n 3 SET clan owls", "LB.NEXT quiz R1", "LB.HIDE quiz ann", "LB.HIDE quiz bob")
	s.expect("board?key=quiz&period=R1", `value="group:[^>]*>(.*?)<`, "A member's clan | clan owls")
}

func TestAMemberWithNoNameIsNotSought(t *testing.T) {
	s := newSite(t)
	s.run("LB.CREATE set BY score ASC ZSET", "ZADD set 1 ", "ZADD set 2 ann", "LB.HIDE set ann")
	s.expect("board?key=set", rows, `1 "" 1`)
	s.expect("board?key=set", sought, "")
	s.expect("board?key=set&member=ann", notice, "No member called 'ann' has a rank here. A name must match exactly.")
}
