package server_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/command/acl"
	"github.com/tiebreakdb/tiebreak/internal/testing/redistest"
	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

// A usersFile is the path of one.
type usersFile string

func newUsersFile(t *testing.T, text string) usersFile {
	f := usersFile(filepath.Join(t.TempDir(), "users.txt"))
	f.write(t, text)
	return f
}

func (f usersFile) write(t *testing.T, text string) {
	t.Helper()
	if err := os.WriteFile(string(f), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func (f usersFile) options(t *testing.T) server.Options {
	t.Helper()
	users, err := server.LoadUsers(string(f))
	if err != nil {
		t.Fatal(err)
	}
	return server.Options{Users: users}
}

// logIn logs in as a user whose password is "p".
func logIn(t *testing.T, c *servertest.Client, name string) *servertest.Client {
	t.Helper()
	talk(t, c, "AUTH "+name+` p -> "OK"`)
	return c
}

// usersLikeRedis is likeRedis for a users file.
func usersLikeRedis(t *testing.T, text string, test func(t *testing.T, f usersFile, as func(name string) *servertest.Client)) {
	t.Run("tiebreak", func(t *testing.T) {
		f := newUsersFile(t, text)
		s := servertest.Start(t, f.options(t))
		test(t, f, func(name string) *servertest.Client { return logIn(t, s.Dial(), name) })
	})
	t.Run("redis", func(t *testing.T) {
		f := newUsersFile(t, text)
		addr := redistest.Start(t, "--aclfile", string(f))
		test(t, f, func(name string) *servertest.Client { return logIn(t, servertest.Dial(t, addr), name) })
	})
}

const (
	adminLine = "user admin on >p ~* &* +@all\n"
	noKey     = "error: NOPERM No permissions to access a key"
	noChannel = "error: NOPERM No permissions to access a channel"
)

func noCommand(user, name string) string {
	return "error: NOPERM User " + user + " has no permissions to run the '" + name + "' command"
}

func TestRulesRefuseAsInRedis(t *testing.T) {
	usersLikeRedis(t, adminLine+
		"user game on >p ~game:* %R~r:* %W~w:* %R~both %W~both %R~two* %W~tw* &news.* +@all -@dangerous +info -client|setname -zadd\n"+
		"user few on >p allkeys +@read -@slow +client|id -@list\n"+
		"user none on >p\n"+
		"user default on nopass\n",
		func(t *testing.T, _ usersFile, as func(string) *servertest.Client) {
			talk(t, as("game"), `
				ACL WHOAMI -> "game"
				SET game:1 a -> "OK"
				GET other -> `+noKey+`
				GET r:1 -> null
				SET r:1 a -> `+noKey+`
				SET w:1 a -> "OK"
				SET w:1 a GET -> `+noKey+`
				GET w:1 -> `+noKey+`
				EXISTS w:1 r:1 -> 1
				EXISTS w:1 other -> `+noKey+`
				INCR both -> 1
				INCR two -> `+noKey+`
				ZUNIONSTORE w:2 2 r:1 w:1 -> `+noKey+`
				ZUNIONSTORE w:2 5 other -> error: ERR syntax error
				WATCH other -> `+noKey+`
				ZADD other 1 a -> `+noCommand("game", "zadd")+`
				KEYS * -> `+noCommand("game", "keys")+`
				CLIENT SETNAME a -> `+noCommand("game", "client|setname")+`
				CLIENT GETNAME -> null
				ACL USERS -> `+noCommand("game", "acl|users")+`
				GET -> error: ERR wrong number of arguments for 'get' command
				PUBLISH news.a m -> 0
				PUBLISH other m -> `+noChannel+`
				SUBSCRIBE news.a other -> `+noChannel+`
				PSUBSCRIBE news.a* -> `+noChannel+`
				MULTI -> "OK"
				GET other -> `+noKey+`
				EXEC -> error: EXECABORT Transaction discarded because of previous errors.
				PSUBSCRIBE news.* -> ["psubscribe","news.*",1]`)
			talk(t, as("few"), `
				GET w:1 -> "a"
				HGETALL h -> `+noCommand("few", "hgetall")+`
				CLIENT GETNAME -> `+noCommand("few", "client|getname"))
			talk(t, as("none"), `
				PING -> `+noCommand("none", "ping")+`
				RESET -> "RESET"
				GET a -> `+noCommand("default", "get"))
			talk(t, as("admin"), `
				ACL USERS -> ["admin","default","few","game","none"]
				ACL CAT nosuch -> error: ERR Unknown category 'nosuch'
				CLIENT KILL USER few -> 1
				CLIENT KILL USER nobody -> error: ERR No such user 'nobody'`)
		})
}

func TestReadingTheUsersAgain(t *testing.T) {
	const wide = " on >p ~* &* +@all\n"
	usersLikeRedis(t, adminLine+"user game"+wide+"user gone"+wide, func(t *testing.T, f usersFile, as func(string) *servertest.Client) {
		admin, gone, idle, stays, leaves := as("admin"), as("gone"), as("game"), as("game"), as("game")
		talk(t, stays, `SUBSCRIBE news -> ["subscribe","news",1]`)
		talk(t, leaves, `SUBSCRIBE secrets -> ["subscribe","secrets",1]`)

		f.write(t, adminLine+"user game on >p +nosuch\n")
		if got := admin.Do("ACL", "LOAD"); got.Err() == nil {
			t.Errorf("a bad file gave %s", got.Raw)
		}
		talk(t, gone, `GET other -> null`)

		f.write(t, adminLine+"user game on >p ~game:* &news +@all\n")
		talk(t, admin, "ACL LOAD -> \"OK\"\nPUBLISH news m -> 1")
		talk(t, idle, "GET other -> "+noKey)
		expectReply(t, stays, `["message","news","m"]`)
		if rest := gone.Rest() + leaves.Rest(); rest != "" {
			t.Errorf("connections that should have been closed got %q", rest)
		}
	})
}

func TestNewRulesReachWhatIsUnderWay(t *testing.T) {
	f := newUsersFile(t, adminLine+"user game on >p ~* +@all\n")
	s := servertest.Start(t, f.options(t))
	admin, blocked, reader := logIn(t, s.Dial(), "admin"), logIn(t, s.Dial(), "game"), logIn(t, s.Dial(), "game")
	inMulti := logIn(t, s.Dial(), "game")
	talk(t, inMulti, "MULTI -> \"OK\"\nSET other a -> \"QUEUED\"\nSET game:1 a -> \"QUEUED\"")
	blocked.Send("BZPOPMIN", "z", "0")
	eventually(t, "the client is blocked", func() bool { return infoField(admin, "blocked_clients") == "1" })
	talk(t, reader, "LB.CREATE b BY score DESC -> \"OK\"\nLB.DUMP START b -> \"OK\"")
	f.write(t, adminLine+"user game on >p ~game:* +@all\n")
	talk(t, admin, "ACL LOAD -> \"OK\"\nZADD z 1 a -> 1")
	expectReply(t, blocked, noKey)
	talk(t, inMulti, `EXEC -> [error: NOPERM ACLs rules changed between the moment the transaction was accumulated and the EXEC call. `+
		`This command is no longer allowed for the following reason: no permission to touch the specified keys,"OK"]`)
	talk(t, reader, "LB.DUMP READ -> error: ERR no dump is under way on this connection: send LB.DUMP START")
}

func TestUsersOfBoards(t *testing.T) {
	s := servertest.Start(t, newUsersFile(t, adminLine+
		"user game on >p ~game:* +@all\n"+
		"user safe on >p ~* +@board -@dangerous\n"+
		"user none on >p\n"+
		"user asleep off >p ~* +@all\n").options(t))
	talk(t, s.Dial(), `
		PING -> error: NOAUTH Authentication required.
		AUTH p -> error: WRONGPASS invalid username-password pair or user is disabled.
		HELLO 2 AUTH asleep p -> error: WRONGPASS invalid username-password pair or user is disabled.`)
	talk(t, logIn(t, s.Dial(), "game"), `
		LB.CREATE game:1 BY score DESC -> "OK"
		LB.TOP other 1 -> `+noKey+`
		LB.DUMP START other -> `+noKey+`
		LB.ERASE ann -> `+noKey+`
		LB.BACKUP START -> `+noKey)
	safe := logIn(t, s.Dial(), "safe")
	talk(t, safe, `
		LB.TOP game:1 1 -> []
		LB.ERASE ann -> `+noCommand("safe", "lb.erase")+`
		LB.CLOCK 2030-01-01T00:00:00Z -> `+noCommand("safe", "lb.clock"))
	if err := safe.Do("LB.CLOCK").Err(); err != nil {
		t.Errorf("reading the clock: %v", err)
	}
	talk(t, logIn(t, s.Dial(), "none"), `
		ROLE -> ["master",0,[]]
		SENTINEL MASTERS -> error: ERR this server is not a node of a group: it was started without --node and --cluster
		SUBSCRIBE +switch-master news -> `+noCommand("none", "subscribe")+`
		SUBSCRIBE +switch-master -> ["subscribe","+switch-master",1]
		PSUBSCRIBE [-+]sdown -> ["psubscribe","[-+]sdown",2]
		PING -> ["pong",""]
		UNSUBSCRIBE -> ["unsubscribe","+switch-master",1]`)
	talk(t, logIn(t, s.Dial(), "admin"), "PUBLISH +switch-master x -> error: ERR only the server publishes to a Sentinel's channels")
}

func TestFailedLoginsAreSlowButDoNotHoldUpClosing(t *testing.T) {
	s := servertest.Start(t, server.Options{Password: "p"})
	c, start := s.Dial(), time.Now()
	const attempts = 1000
	c.Write(strings.Repeat("AUTH wrong\r\n", attempts))
	c.Read()
	if took := time.Since(start); took < acl.FailedLoginDelay {
		t.Errorf("the refusal came after %v", took)
	}
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	if n := strings.Count(c.Rest(), "WRONGPASS"); n > attempts/2 {
		t.Errorf("a closing server went on for %d more attempts", n)
	}
}
