package bench

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
)

// A game is a server's way to do what a game's backend asks of a leaderboard with
// a daily, a weekly and an all-time table. Each request is one round trip.
type game struct {
	*server
	score     func(player, points string) [][]string
	standings func(player string) [][]string
}

func gameOnTiebreak(b *testing.B) game {
	// The manual clock keeps the day from ending during the run.
	s := startTiebreak(b, serverCore, "--dir", b.TempDir(), "--sync", "always", "--manual-clock")
	s.do(b, "LB.CREATE", "day", "BY", "score", "DESC", "PERIOD", "day", "PERIOD", "week", "PERIOD", "all")
	return game{s,
		func(player, points string) [][]string {
			return [][]string{{"LB.WRITE", "day", player, "ADD", "score", points}}
		},
		func(player string) [][]string { return [][]string{{"LB.STANDINGS", "day", player, "10"}} },
	}
}

func gameOnRedis(b *testing.B) game {
	return game{startPeer(b, "redis", serverCore, "--appendonly", "yes", "--appendfsync", "always"),
		func(player, points string) [][]string {
			return [][]string{{"ZINCRBY", "day", points, player}, {"ZINCRBY", "week", points, player}, {"ZINCRBY", "all", points, player}}
		},
		func(player string) [][]string {
			return [][]string{{"ZCARD", "day"}, {"ZREVRANGE", "day", "0", "9", "WITHSCORES"}, {"ZREVRANK", "day", player, "WITHSCORE"}}
		},
	}
}

// BenchmarkGame compares a mixed load: a few players are far more active than the
// rest, 70% of requests ask for the standings and 30% add points, and every write
// is on disk before its reply.
func BenchmarkGame(b *testing.B) {
	players := sortedSet(*members)
	players.uuids = true
	games := []game{gameOnRedis(b), gameOnTiebreak(b)}
	for _, g := range games {
		each := len(g.score("", ""))
		g.feed(b, each*players.size, func(i int) []string {
			return g.score(players.name(i/each), strconv.Itoa(players.terms(i / each)[0]))[i%each]
		})
		g.awaitSaved(b)
	}
	pinSelf(b)
	for _, measure := range []struct {
		name string
		of   func(cost) float64
	}{{"Processor", func(c cost) float64 { return c.processor }}, {"Wall", func(c cost) float64 { return c.wall }}} {
		b.Run(measure.name, func(b *testing.B) {
			var contenders []contender
			for _, g := range games {
				round := g.rounds(b, players)
				contenders = append(contenders, contender{g.name, func() float64 { return measure.of(round()) }})
			}
			compare(b, "ns/op", contenders...)
		})
	}
	for _, i := range []int{0, 1, players.size / 2} {
		games[1].expect(b, games[0].do(b, "ZSCORE", "day", players.name(i)).JSON(), "ZSCORE", "day", players.name(i))
	}
}

// rounds returns a function that plays one round, and returns the cost of a request.
// Every game gets the same requests.
func (g game) rounds(b *testing.B, players ranking) func() cost {
	random := rand.New(rand.NewPCG(1, 2))
	skewed := rand.NewZipf(random, 1.01, 1, uint64(players.size-1))
	senders := make([]sender, connections)
	for i := range senders {
		senders[i].Client = servertest.Dial(b, g.addr)
	}
	request := func(c *sender) {
		player := players.name(int(skewed.Uint64()))
		commands := g.standings(player)
		if random.IntN(10) < 3 {
			commands = g.score(player, strconv.Itoa(1+random.IntN(100)))
		}
		c.send(b, func(i int) []string { return commands[i] }, 0, len(commands))
	}
	turns := max(1, roundSize()/16/connections)
	return func() cost {
		defer g.awaitSaved(b)
		return g.measure(turns*connections, func() {
			for range turns {
				for i := range senders {
					senders[i].receive(b)
					request(&senders[i])
				}
			}
			for i := range senders {
				senders[i].receive(b)
			}
		})
	}
}
