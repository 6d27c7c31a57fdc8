package main

// The names under which the benchmarks report.
const (
	tiebreak = "tiebreak"
	redis    = "redis"
	valkey   = "valkey"
)

// peers are what a row's cost may stand beside. Some are Tiebreak at other work.
var peers = map[string]string{
	redis: "Redis", "skiplist": "huandu/skiplist", "btree": "tidwall/btree", "pipe": "`redis-cli --pipe`",
	"plain": "the whole board", "without": "no group", "set": "a plain sorted set", "unwatched": "no viewers",
	"one": "one", "tenth": "a tenth", "hundredth": "a hundredth", "idle": "idle", "open": "open",
	"remembered": "remembered", "writing": "writing the rows", "before": "before", "daily": "no window", "ordinary": "an ordinary write",
}

// A target is one of these: a limit on our cost, the least that the peer's over
// ours may be, or the most by which ours may pass the peer's.
type target struct{ limit, ratio, margin float64 }

func timesLess(n float64) target { return target{ratio: n} }
func atMost(n float64) target    { return target{ratio: 1 / n} }
func under(n float64) target     { return target{limit: n} }
func within(n float64) target    { return target{margin: n} }

var none target

type row struct {
	work      string
	benchmark string
	unit      string
	peer      string // empty for none
	target    target
}

type table struct {
	title   string
	about   string
	charted bool // its rows that have a ratio as their target
	rows    []row
}

// headlines are the rows of the summary, by benchmark and unit.
var headlines = []string{
	"Served/ZADD ns/op", "Served/ZREVRANK ns/op", "Served/Unpipelined ns/op", "Served/LB.WRITE ns/op", "ThreePeriods ns/op",
	"Served/LB.RANK ns/op", "Served/LB.TOP ns/op", "TopUnderWrites/LB.TOP ns/op", "Durable/Pipelined ns/op", "Game/Processor ns/op",
	"Memory/SortedSet B/member", "MemoryOfUUIDs B/member", "Memory/Board B/member", "MemoryOfThreePeriods B/member",
}

var tables = []table{
	{"Commands", "Processor time for each command. The `LB.*` commands, on a board of three terms, stand beside Redis's `ZADD`, `ZREVRANK` and `ZREVRANGE`, on one score.", true, []row{
		{"`ZADD` of an existing member", "Served/ZADD", "ns/op", redis, timesLess(4)},
		{"`ZREVRANK`", "Served/ZREVRANK", "ns/op", redis, timesLess(4)},
		{"`ZSCORE`", "Served/ZSCORE", "ns/op", redis, timesLess(1.8)},
		{"`ZREVRANGE 0 99 WITHSCORES`", "Served/ZREVRANGE", "ns/op", redis, timesLess(1.5)},
		{"`ZADD`, no pipeline", "Served/Unpipelined", "ns/op", redis, timesLess(1.1)},
		{"`LB.WRITE` of three terms", "Served/LB.WRITE", "ns/op", redis, timesLess(4)},
		{"`LB.WRITE` to three periods, beside three `ZINCRBY`", "ThreePeriods", "ns/op", redis, timesLess(6.5)},
		{"`LB.RANK`", "Served/LB.RANK", "ns/op", redis, timesLess(4)},
		{"`LB.TOP 100`", "Served/LB.TOP", "ns/op", redis, timesLess(1)},
		{"`ZREVRANGE 0 99`, after ten random writes", "TopUnderWrites/ZREVRANGE", "ns/op", redis, timesLess(3)},
		{"`LB.TOP 100`, after ten random writes", "TopUnderWrites/LB.TOP", "ns/op", redis, timesLess(3)},
	}},
	{"On disk", "By the wall clock. `--sync always` stands beside Redis's `appendfsync always`.", true, []row{
		{"durable `ZADD`", "Durable/Pipelined", "ns/op", redis, timesLess(2)},
		{"durable `ZADD`, no pipeline", "Durable/Unpipelined", "ns/op", redis, timesLess(1)},
		{"start to first answer, after `SAVE`", "Start", "ms", redis, timesLess(1)},
	}},
	{"A game's load", "Each request is one round trip, with no pipeline: 70% ask for a player's standings with the top ten, and 30% add points to three periods, durably. A few players are far more active than the rest. Redis gets the three commands that do the same, in one pipeline.", false, []row{
		{"a game's request: processor time", "Game/Processor", "ns/op", redis, none},
		{"a game's request: by the wall clock", "Game/Wall", "ns/op", redis, none},
	}},
	{"Memory", "Resident size, after as many updates as there are members. A board stands beside Redis's sorted set.", true, []row{
		{"memory of a sorted set", "Memory/SortedSet", "B/member", redis, atMost(0.85)},
		{"at its peak", "Memory/SortedSet", "peak-B/member", redis, none},
		{"with nine tenths deleted, for each member left", "Memory/ThinnedSortedSet", "B/member", redis, none},
		{"memory of a sorted set of UUIDs", "MemoryOfUUIDs", "B/member", redis, atMost(0.65)},
		{"memory of a board of three terms", "Memory/Board", "B/member", redis, atMost(1)},
		{"at its peak", "Memory/Board", "peak-B/member", redis, none},
		{"with nine tenths deleted, for each member left", "Memory/ThinnedBoard", "B/member", redis, none},
		{"memory of UUIDs in day, week and all time, beside three sets", "MemoryOfThreePeriods", "B/member", redis, atMost(0.5)},
		{"memory of each further closed period of the same UUIDs", "MemoryOfClosedPeriods", "B/member", redis, under(20)},
		{"memory of boards of ten rows and two terms", "MemoryOfSmallBoards", "B/board", redis, atMost(3)},
		{"memory of sorted sets of ten members", "MemoryOfSmallSets", "B/set", redis, atMost(1.1)},
	}},
	{"Embedded", "A board of three terms, by the wall clock, beside an ordered container and a map.", false, []row{
		{"embedded update", "Embedded/Update", "ns/op", "skiplist", timesLess(4)},
		{"embedded update", "Embedded/Update", "ns/op", "btree", none},
		{"allocations of an update", "Embedded/Update", "allocs/op", "skiplist", under(0.01)},
		{"update in a `Batch` of 32", "Embedded/Batch", "ns/op", "skiplist", none},
		{"rank", "Embedded/Rank", "ns/op", "btree", none},
		{"ranks read by two goroutines", "Embedded/TwoReaders", "ns/op", "one", none},
		{"live heap", "Embedded/Memory", "B/member", "skiplist", none},
		{"live heap", "Embedded/Memory", "B/member", "btree", none},
	}},
	{"Hard shapes", "Processor time for each command, beside a sorted set of the same shape.", false, []row{
		{"all tied: `ZADD`", "Shapes/Tied/Write", "ns/op", redis, timesLess(2)},
		{"all tied: `ZREVRANK`", "Shapes/Tied/Rank", "ns/op", redis, none},
		{"all tied: `LB.WRITE`", "Shapes/TiedBoard/Write", "ns/op", redis, none},
		{"all tied: `LB.RANK`", "Shapes/TiedBoard/Rank", "ns/op", redis, none},
		{"all tied, `RANKS SHARED`: `LB.WRITE`", "Shapes/TiedShared/Write", "ns/op", redis, none},
		{"all tied, `RANKS SHARED`: `LB.RANK`", "Shapes/TiedShared/Rank", "ns/op", redis, none},
		{"all tied, `RANKS DENSE`: `LB.WRITE`", "Shapes/TiedDense/Write", "ns/op", redis, none},
		{"all tied, `RANKS DENSE`: `LB.RANK`", "Shapes/TiedDense/Rank", "ns/op", redis, none},
		{"each score the highest yet: `ZADD`", "Shapes/Rising/Write", "ns/op", redis, none},
		{"each score the highest yet: `ZREVRANK`", "Shapes/Rising/Rank", "ns/op", redis, none},
		{"ten hot members: `ZADD`", "Shapes/Hot/Write", "ns/op", redis, none},
		{"ten hot members: `ZREVRANK`", "Shapes/Hot/Rank", "ns/op", redis, none},
		{"names of 120 bytes with a common prefix: `ZADD`", "Shapes/LongNames/Write", "ns/op", redis, none},
		{"names of 120 bytes with a common prefix: `ZREVRANK`", "Shapes/LongNames/Rank", "ns/op", redis, none},
	}},
	{"Templates", "A board under the template `BY score DESC ZSET` stands beside a plain sorted set of Tiebreak's.", false, []row{
		{"`ZADD` under the template", "Template/ZADD", "ns/op", "set", atMost(1.2)},
		{"memory under the template", "Template/Memory", "B/member", "set", atMost(1.25)},
	}},
	{"Scripts", "Processor time for each `EVALSHA`.", false, []row{
		{"a script of `ZINCRBY` and `ZREVRANK`", "Script/pipelined", "ns/op", redis, timesLess(1)},
		{"the same, no pipeline", "Script/single", "ns/op", redis, timesLess(1)},
	}},
	{"Periods and retries", "There are a hundredth as many small boards, and as many rows on the board whose clock jumps, as there are members.", false, []row{
		{"write to three periods", "Periods/ThreeKinds", "ns/op", "one", atMost(3)},
		{"end of a day on boards of ten rows: others wait", "Periods/SmallBoards", "pause-ns/board", "", under(10_000)},
		{"end of a day on boards of ten rows: processor time", "Periods/SmallBoards", "ns/board", "", under(10_000)},
		{"jump of a hundred years on a daily board", "Periods/Century", "ms", "", under(1000)},
		{"jump of a hundred years on a daily board with `CARRY`", "Periods/CenturyCarried", "ms", "", under(1000)},
		{"memory of writes with `ID`, once their time is up", "Periods/Memory/Forgotten", "B/write", "remembered", none},
	}},
	{"Groups", "Processor time and memory of a board with one `GROUP`: 200 countries, or leagues of 30.", false, []row{
		{"rank within a country", "Groups/Countries/Rank", "ns/op", "plain", atMost(1.5)},
		{"rank within a league", "Groups/Leagues/Rank", "ns/op", "plain", atMost(1.5)},
		{"write with countries", "Groups/Countries/Write", "ns/op", "without", atMost(1.7)},
		{"write with leagues", "Groups/Leagues/Write", "ns/op", "without", atMost(1.7)},
		{"memory with countries", "Groups/Memory/Countries", "B/member", "without", within(30)},
		{"memory with leagues", "Groups/Memory/Leagues", "B/member", "without", within(30)},
	}},
	{"Heavy work", "The longest wait of a client that writes to another key, during work on a key with five times the members. \"Idle\" is its longest wait in as much time with no such work.", false, []row{
		{"wait during `ZRANGE 0 -1`", "Waiting/SortedSet/ZRANGE", "ms", "idle", within(20)},
		{"wait during `COPY` of a sorted set", "Waiting/SortedSet/COPY", "ms", "idle", within(20)},
		{"wait during `ZUNIONSTORE`", "Waiting/SortedSet/ZUNIONSTORE", "ms", "idle", within(20)},
		{"wait during `ZREMRANGEBYRANK` of half a sorted set", "Waiting/SortedSet/ZREMRANGEBYRANK", "ms", "idle", within(20)},
		{"wait during `ADOPT`", "Waiting/SortedSet/ADOPT", "ms", "idle", within(20)},
		{"wait during `LB.TOP -1`", "Waiting/Board/LB.TOP", "ms", "idle", within(20)},
		{"wait during `COPY` of a board", "Waiting/Board/COPY", "ms", "idle", within(20)},
		{"wait during a period's end with `CARRY`", "Waiting/Board/Carry", "ms", "idle", within(20)},
		{"wait during `ZREMRANGEBYRANK` of half a board", "Waiting/Board/ZREMRANGEBYRANK", "ms", "idle", within(20)},
		{"wait at midnight, with the members in daily boards of ten", "ManyBoards/Midnight", "ms", "idle", under(300)},
		{"wait during 50 pipelined `LB.ERASE` on daily boards of ten, beside the mean time of one", "ManyBoards/Erase", "ms", "one", atMost(1)},
		{"peak memory at New Year, with `CARRY` in month, quarter and year", "NewYear", "B/member", "before", atMost(1.5)},
	}},
	{"Changing a board", "`LB.ALTER` by the wall clock, beside the processor time of writing the rows by pipeline. \"Idle\" is the worst wait when nothing else happens.", false, []row{
		{"another first term", "Alter/Sort/Time", "ms", "writing", timesLess(3)},
		{"another first term: worst wait of a client of another key", "Alter/Sort/Waiting", "ms", "idle", within(20)},
		{"another first term on a weekly board", "Alter/SortWeekly/Time", "ms", "writing", timesLess(3)},
		{"another first term on a weekly board: worst wait of a client of another key", "Alter/SortWeekly/Waiting", "ms", "idle", within(20)},
		{"`RETAIN`, `REMEMBER`, `GRACE` and `CLOSES`, beside a board a hundredth of the size", "Alter/Schedule", "ns/op", "hundredth", none},
	}},
	{"Corrections", "A closed day, beside writing its rows by pipeline and beside an ordinary write to an open day.", false, []row{
		{"the first amendment", "Corrections/First/Time", "ms", "writing", timesLess(3)},
		{"the first amendment: worst wait of a client of another key", "Corrections/First/Waiting", "ms", "idle", within(20)},
		{"later amendments", "Corrections/Amend", "ns/op", "ordinary", atMost(2)},
		{"late writes", "Corrections/Late", "ns/op", "ordinary", atMost(2)},
	}},
	{"Rolling windows", "A full window beside a board with only `PERIOD day`. Under `last 7 day` each day has all the members, and under `last 30 day` each closed day has a tenth. The end of a day is by the wall clock, beside the processor time of writing a day by pipeline.", false, []row{
		{"write under `last 7 day`", "Rolling/Last7/Write", "ns/op", "daily", atMost(3)},
		{"write under `last 30 day`", "Rolling/Last30/Write", "ns/op", "daily", atMost(3)},
		{"end of a day under `last 7 day`", "Rolling/Last7/End/Time", "ms", "writing", atMost(1)},
		{"end of a day under `last 7 day`: worst wait of a client of another key", "Rolling/Last7/End/Waiting", "ms", "idle", within(20)},
		{"end of a day under `last 30 day`", "Rolling/Last30/End/Time", "ms", "writing", none},
		{"end of a day under `last 30 day`: worst wait of a client of another key", "Rolling/Last30/End/Waiting", "ms", "idle", within(20)},
	}},
	{"Views", "Processor time of `LB.AROUND` for five rows, beside a board a hundredth of the size. A read that took O(n) would cost 100× as much.", false, []row{
		{"the open period", "Views/Open", "ns/op", "hundredth", none},
		{"a closed period", "Views/Closed", "ns/op", "hundredth", none},
		{"`WITHPREVIOUS`", "Views/WithPrevious", "ns/op", "hundredth", none},
		{"`TEAM`", "Views/Team", "ns/op", "hundredth", none},
		{"`TEAM` in a closed period", "Views/ClosedTeam", "ns/op", "hundredth", none},
		{"`TEAMS`", "Views/Teams", "ns/op", "hundredth", none},
	}},
	{"Live views", "Processor time of a server on one core, while 2,000 viewers follow a board's top over HTTP.", false, []row{
		{"each `LB.WRITE`, with viewers of the top 10", "Viewers/Writes", "ns/op", "unwatched", atMost(1.1)},
		{"share of the core that they take", "Viewers/Top10", "%", "", under(10)},
		{"the same for the top 100", "Viewers/Top100", "%", "", none},
	}},
	{"Import and replication", "By the wall clock.", false, []row{
		{"`tiebreak import` of a CSV file", "Import", "ms", "pipe", atMost(2)},
		{"durable `ZADD` through three nodes", "Cluster/Write", "ns/op", "one", atMost(3)},
		{"a new node catches up", "Cluster/CatchUp", "ms", "", none},
	}},
	{"Ten times the members", "Processor time and memory, beside a tenth of that size.", false, []row{
		{"`ZADD`", "LargeScale/SortedSet/Write", "ns/op", "tenth", atMost(2)},
		{"`ZREVRANK`", "LargeScale/SortedSet/Rank", "ns/op", "tenth", atMost(2)},
		{"`ZSCORE`", "LargeScale/SortedSet/Score", "ns/op", "tenth", atMost(2)},
		{"`ZREVRANGE 0 99 WITHSCORES`", "LargeScale/SortedSet/Top", "ns/op", "tenth", atMost(2)},
		{"memory of a sorted set of ten times the members", "LargeScale/SortedSet/Memory", "B/member", "tenth", atMost(1)},
		{"`LB.WRITE`", "LargeScale/Board/Write", "ns/op", "tenth", atMost(2)},
		{"`LB.RANK`", "LargeScale/Board/Rank", "ns/op", "tenth", atMost(2)},
		{"`ZSCORE` on a board", "LargeScale/Board/Score", "ns/op", "tenth", atMost(2)},
		{"`LB.TOP 100` with ten times the members", "LargeScale/Board/Top", "ns/op", "tenth", atMost(2)},
		{"memory of a board of ten times the members", "LargeScale/Board/Memory", "B/member", "tenth", atMost(1)},
		{"peak memory of `tiebreak import`", "LargeImport", "MB", "tenth", atMost(1.1)},
	}},
	{"Latency and pauses", "How long a writer waits, with ten times the members. \"Idle\" is its worst wait when nothing else happens.", false, []row{
		{"wait while a board grows: 99.9th percentile", "LargeLatency/Growth", "p99.9-ms", redis, none},
		{"wait while a board grows: worst", "LargeLatency/Growth", "worst-ms", redis, none},
		{"a snapshot starts: worst for one write", "LargeLatency/Snapshot", "single-start-ms", redis, under(5)},
		{"a snapshot starts: worst for 32 writes", "LargeLatency/Snapshot", "start-ms", redis, under(5)},
		{"wait during a snapshot: 99.9th percentile", "LargeLatency/Snapshot", "p99.9-ms", redis, none},
		{"wait during a snapshot: worst", "LargeLatency/Snapshot", "worst-ms", redis, none},
		{"a period ends: worst", "LargePeriodEnd/Plain", "ms", "idle", under(5)},
		{"a period ends with `CARRY`: worst", "LargePeriodEnd/Carry", "ms", "writing", timesLess(20)},
		{"the key is deleted: worst", "LargeRemoval/DEL", "ms", "idle", none},
		{"the key expires: worst", "LargeRemoval/PEXPIRE", "ms", "idle", none},
		{"`FLUSHALL`: worst", "LargeRemoval/FLUSHALL", "ms", "idle", none},
	}},
}
