package compat_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// A template is a command in which a lower-case word is drawn from its pool,
// A|B is either word, [ ... ] may be left out and { ... } repeats. Commands are
// also garbled at random, except those marked "=": for them a stray argument
// could start a short timer or a long wait.
var templates = lines(`
	ZADD zset { score member }
	ZADD zset { score member } { score member } { score member }
	ZADD zset crowd
	ZADD zset [ NX|XX ] [ GT|LT ] [ CH ] { score member }
	ZADD zset { NX|XX|GT|LT|CH|INCR } score member
	ZADD zset [ NX|XX ] [ GT|LT ] INCR score member
	ZINCRBY zset score member
	ZREM zset { member }
	ZCARD zset
	ZSCORE zset member
	ZMSCORE zset { member }
	ZRANK|ZREVRANK zset member [ WITHSCORE ]
	ZCOUNT zset bound bound
	ZRANGE zset index index [ REV ] [ WITHSCORES ]
	ZRANGE zset bound bound BYSCORE [ REV ] [ LIMIT index index ] [ WITHSCORES ]
	ZRANGE zset index index [ LIMIT index index ] { REV|BYSCORE|WITHSCORES }
	ZREVRANGE zset index index [ WITHSCORES ]
	ZRANGEBYSCORE|ZREVRANGEBYSCORE zset bound bound [ WITHSCORES ] [ LIMIT index index ]
	ZRANGESTORE key zset index index [ REV ]
	ZRANGESTORE key zset bound bound BYSCORE [ REV ] [ LIMIT index index ]
	ZREMRANGEBYRANK zset index index
	ZREMRANGEBYSCORE zset bound bound
	= ZADD lex1|lex2 { 0 member } { 0 member }
	= SET lex3 text
	ZLEXCOUNT|ZREMRANGEBYLEX lexkey lex lex
	ZRANGEBYLEX|ZREVRANGEBYLEX lexkey lex lex [ LIMIT index index ]
	ZRANGE lexkey lex lex BYLEX [ REV ] [ LIMIT index index ]
	ZRANGESTORE key lexkey lex lex BYLEX [ REV ] [ LIMIT index index ]
	ZPOPMIN|ZPOPMAX zset [ count ]
	ZMPOP 2 zset zset MIN|MAX [ COUNT count ]
	= BZPOPMIN|BZPOPMAX { zset } timeout
	= BZMPOP timeout 2|2|2|1|0|x zset zset MIN|MAX [ COUNT count ]
	= ZRANDMEMBER zset [ sample [ WITHSCORES|WITHSCORES|x [ x ] ] ]
	ZUNION|ZINTER 2 input input [ WEIGHTS weight weight ] [ AGGREGATE SUM|MIN|MAX|COUNT ] [ WITHSCORES ]
	ZUNION|ZINTER 3 input input input [ WEIGHTS weight weight weight ] WITHSCORES
	ZUNIONSTORE|ZINTERSTORE key 2 input input [ AGGREGATE SUM|MIN|MAX|COUNT ] [ WEIGHTS weight weight ]
	ZUNIONSTORE|ZINTERSTORE key 1 input [ WEIGHTS weight ]
	ZDIFF 2|2|3|1 input input [ WITHSCORES ]
	ZDIFFSTORE key 3 input input input
	ZINTERCARD 2 input input [ LIMIT count ]
	ZSCAN zset cursor [ MATCH pattern ] [ COUNT 10000 ]

	HSET|HMSET hash { member value }
	HSET hash crowd
	HSETNX hash member value
	HGET|HEXISTS|HSTRLEN hash member
	HMGET|HDEL hash { member }
	HGETALL|HKEYS|HVALS|HLEN hash
	HINCRBY hash member value
	= HSET hash real fraction
	HINCRBYFLOAT hash real fraction
	= HRANDFIELD hash [ sample [ WITHVALUES|WITHVALUES|x [ x ] ] ]
	HSCAN hash cursor [ MATCH pattern ] [ COUNT 10000 ] [ NOVALUES ]

	SADD set { member }
	SADD set crowd
	SREM|SMISMEMBER set { member }
	SISMEMBER set member
	SMEMBERS|SCARD set
	SSCAN set cursor [ MATCH pattern ] [ COUNT 10000 ]

	SET string value [ NX|XX ] [ GET ] [ KEEPTTL ]
	= SET string value [ NX|XX|KEEPTTL ] { EX|PX ttl } [ GET|x ]
	= SET string value [ NX|XX|GET ] EXAT|PXAT when [ KEEPTTL|EX ]
	= SETEX|PSETEX string ttl value
	SETNX string value
	GET|GETDEL|STRLEN|INCR|DECR string
	GETSET string value
	= GETEX string [ PERSIST ] [ { EX|PX ttl } ] [ PERSIST|EX|NX ]
	= GETEX string EXAT|PXAT when
	INCRBY|DECRBY string value
	MGET { key }
	MSET { string value }

	DEL|UNLINK|EXISTS|TOUCH key [ key ]
	TYPE|PERSIST|TTL|PTTL|EXPIRETIME|PEXPIRETIME key
	= EXPIRE|PEXPIRE key ttl [ { NX|XX|GT|LT|GT|LT|x } ]
	= EXPIREAT|PEXPIREAT key when [ NX|XX|GT|LT ]
	RENAME|RENAMENX key key
	COPY key key [ DB database ] [ REPLACE ]
	MOVE key database
	= OBJECT ENCODING|FREQ|IDLETIME|REFCOUNT|x string|none [ x ]
	KEYS pattern
	SCAN cursor [ MATCH pattern ] [ TYPE zset|ZSET|HASH|SET|STRING|LIST ] [ COUNT 10000 ]
	RANDOMKEY|DBSIZE

	WATCH { key }
	MULTI
`)

// rareTemplates would leave the others little to work on if they ran as often.
var rareTemplates = lines(`
	FLUSHDB|FLUSHALL [ SYNC|ASYNC ]
	SELECT database
	UNWATCH|DISCARD|EXEC
	PING|ECHO [ value ]
`)

// pools holds the words for each name; ~ is the empty word and _ a space. Lex
// ranges are defined only while all scores are equal, so they have keys of
// their own.
var pools = map[string]string{
	"key":      "z1 z2 z3 z4 h1 h2 s1 s2 v1 v2 ~",
	"zset":     "z1 z1 z1 z1 z2 z2 z2 z3 z3 z4 h1 v1 none",
	"input":    "z1 z1 z1 z2 z2 z2 z3 z3 z4 s1 s1 s2 lex1 h1 none",
	"hash":     "h1 h1 h1 h2 h2 h2 z4",
	"set":      "s1 s1 s1 s2 s2 s2 z4",
	"string":   "v1 v1 v1 v2 v2 v2 z4",
	"lexkey":   "lex1 lex1 lex1 lex2 lex2 lex3 lex4",
	"member":   "a b c d e f aa ab B 7 007 m1 m2 m30 ~ é a\x00b \xff a\r\nb " + strings.Repeat("long", 30),
	"value":    "0 1 2 -1 10 -7 007 +1 -0 1.5 _1 ~ text 9223372036854775807 -9223372036854775808 9223372036854775808",
	"score":    "0 1 1 2 2 3 4 5 -1 -2 1.5 0.1 0.2 2.5 5.0 1.0E10 -0 inf -inf +inf 1e18 5e18 1e-7 1e308 9007199254740993 .5 +3",
	"weight":   "1 2 3 -1 0 0.5 0.1 inf -inf",
	"bound":    "-inf -inf -inf +inf +inf inf (-inf (inf 0 (0 -0 1 (1 2 (2 3 (5 1.5 -1 100 1e18 ~ ( 1e400 _1",
	"lex":      "- - - + + + [a (a [aa [b (b [d (e [ ( [B [\xff a ~ +a",
	"index":    "0 0 0 0 1 1 2 3 5 100 -1 -1 -1 -2 -3 -100 9223372036854775807 -9223372036854775808",
	"count":    "0 1 1 2 3 100 -1 9223372036854775807",
	"sample":   "0 1 2 5 1000 -1 -5 -50 x 1.0 9223372036854775807 -9223372036854775808",
	"timeout":  "0.001 0.001 0.001 0.001 -1 x inf nan 1e100",
	"fraction": "1 -1 0.5 -2.25 0.1 0.2 -0.3 1e-17 3.14159265358979323846 1e22 10 1e3 5.0 0 x ~ inf nan _1",
	"real":     "real1 real2",
	"cursor":   "0 0 0 0 0 0 0 0 0 x -1 ~ 18446744073709551616",
	"pattern":  `* * ? ?? a* *1 [a-c] [^a]* m?* \a ~ z[12]`,
	"database": "0 0 0 0 1 1 15 16 -1 x 99999999999",
	"junk": "~ x 0 1 2 -1 01 +1 1.5 1_ nan inf 1e400 1e-400 0x10 0x1p3 1__0 ( [ - + 99999999999999999999 " +
		"NX XX GT LT CH INCR REV BYSCORE LIMIT COUNT MATCH TYPE NOVALUES WITHSCORE WITHSCORES WEIGHTS AGGREGATE MIN GET DB",
}

func lines(text string) (all [][]string) {
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 {
			all = append(all, words)
		}
	}
	return all
}

// A generator draws commands. The same seed gives the same commands.
type generator struct {
	*rand.Rand
	times int64 // how many expiry times it has drawn
}

func newGenerator(seed uint64) *generator {
	return &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
}

func pick[T any](g *generator, from []T) T { return from[g.IntN(len(from))] }

func (g *generator) command() []string {
	template := pick(g, templates)
	if g.IntN(150) == 0 {
		template = pick(g, rareTemplates)
	}
	if template[0] == "=" {
		return g.expand(template[1:])
	}
	command := g.expand(template)
	for g.IntN(7) == 0 {
		command = g.garble(command)
	}
	return command
}

func (g *generator) expand(template []string) (words []string) {
	for i := 0; i < len(template); i++ {
		opener := template[i]
		if opener != "[" && opener != "{" {
			words = append(words, g.draw(pick(g, strings.Split(opener, "|")))...)
			continue
		}
		end, repeats := closer(template, i), g.IntN(2)
		if opener == "{" {
			repeats = 1 + g.IntN(3)
		}
		for range repeats {
			words = append(words, g.expand(template[i+1:end])...)
		}
		i = end
	}
	return words
}

// closer returns the index of the bracket that closes template[open].
func closer(template []string, open int) int {
	for i, depth := open, 0; ; i++ {
		switch template[i] {
		case "[", "{":
			depth++
		case "]", "}":
			depth--
			if depth == 0 {
				return i
			}
		}
	}
}

var spelled = strings.NewReplacer("~", "", "__", "_", "_", " ")

func (g *generator) draw(name string) []string {
	switch name {
	case "crowd":
		return g.crowd()
	case "distinct": // a score that no other member has, and its member
		member := g.IntN(16)
		return []string{fmt.Sprint(16*(g.IntN(5)-2) + member), fmt.Sprint("m", member)}
	case "ttl":
		return []string{g.expiry(1e8)}
	case "when":
		return []string{g.expiry(1e14)}
	}
	if pool, ok := pools[name]; ok {
		name = spelled.Replace(pick(g, strings.Split(pool, " ")))
	}
	return []string{name}
}

// crowd returns enough pairs to take a value out of its small form.
func (g *generator) crowd() (words []string) {
	for range g.IntN(200) {
		score := strconv.Itoa(g.IntN(8))
		if g.IntN(4) == 0 {
			score = fmt.Sprint(g.NormFloat64())
		}
		words = append(words, score, fmt.Sprint("m", g.IntN(300)))
	}
	return words
}

// expiry returns a time that is invalid, past, or so far from now and from
// every other time drawn that the two servers' clocks cannot matter.
func (g *generator) expiry(base int64) string {
	if g.IntN(5) == 0 {
		return pick(g, []string{"0", "-1", "x", "1.5", "9223372036854775807", "-9223372036854775808"})
	}
	g.times++
	return fmt.Sprint(base + g.times*7919%10007*1e5)
}

// garble makes one mistake in a command, but keeps lex ranges on their keys.
func (g *generator) garble(command []string) []string {
	first := 1
	if i := slices.IndexFunc(command, func(word string) bool { return strings.HasPrefix(word, "lex") }); i > 0 {
		first = i + 1
	}
	at := first + g.IntN(len(command)-first+1)
	if at == len(command) {
		return append(command, g.draw("junk")...)
	}
	switch g.IntN(5) {
	case 0:
		return slices.Delete(command, at, at+1)
	case 1:
		return slices.Insert(command, at, g.draw("junk")...)
	case 2:
		return command[:at]
	case 3:
		command[0], command[at] = strings.ToLower(command[0]), strings.ToLower(command[at])
	default:
		command[at] = g.draw("junk")[0]
	}
	return command
}
