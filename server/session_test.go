package server_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
	"github.com/tiebreakdb/tiebreak/server"
)

func TestConnectionCommands(t *testing.T) {
	likeRedis(t, "", func(t *testing.T, dial func() *servertest.Client) {
		c := dial()
		talk(t, c, `
			pInG -> "PONG"
			PING "a b" -> "a b"
			PING a b -> error: ERR wrong number of arguments for 'ping' command
			ECHO "\x00\xff" -> "\x00\xff"
			ECHO -> error: ERR wrong number of arguments for 'echo' command
			nope a "b\r\nc" -> error: ERR unknown command 'nope', with args beginning with: 'a' 'b  c'
			SELECT 15 -> "OK"
			SET k 15 -> "OK"
			SELECT 16 -> error: ERR DB index is out of range
			SELECT 01 -> error: ERR value is not an integer or out of range
			SELECT 99999999999 -> error: ERR value is out of range, value must between -2147483648 and 2147483647
			AUTH x -> error: ERR AUTH <password> called without any password configured for the default user. Are you sure your configuration is correct?
			AUTH default x -> "OK"
			AUTH a b c -> error: ERR syntax error
			HELLO x -> error: ERR Protocol version is not an integer or out of range
			HELLO 4 -> error: NOPROTO unsupported protocol version
			HELLO 3 AUTH a -> error: ERR Syntax error in HELLO option 'AUTH'
			HELLO 3 SETNAME "a b" -> error: ERR Client names cannot contain spaces, newlines or special characters.
			GET k -> "15"`)

		hello := c.Do("HELLO", "3", "SETNAME", "ann")
		if !strings.HasPrefix(hello.Raw, "%7\r\n") || !strings.Contains(hello.JSON(), `"proto",3,"id",`+c.Do("CLIENT", "ID").Text) {
			t.Errorf("HELLO 3: %q", hello.Raw)
		}
		if got := c.Do("GET", "none").Raw + c.Do("CLIENT", "GETNAME").Text; got != "_\r\nann" {
			t.Errorf("after HELLO 3: %q", got)
		}
		if got := dial().Do("GET", "none").Raw; got != "$-1\r\n" {
			t.Errorf("another client's null: %q", got)
		}
		talk(t, c, `
			MULTI -> "OK"
			RESET -> "RESET"
			CLIENT GETNAME -> null`)
		if got := c.Do("GET", "k").Raw; got != "$-1\r\n" {
			t.Errorf("after RESET: %q", got)
		}
		c.Write("QUIT\r\nSET late 1\r\n")
		if got := c.Rest() + dial().Do("EXISTS", "late").Raw; got != "+OK\r\n:0\r\n" {
			t.Errorf("QUIT, and a write after it: %q", got)
		}
	})
}

func TestPassword(t *testing.T) {
	likeRedis(t, "sesame", func(t *testing.T, dial func() *servertest.Client) {
		talk(t, dial(), `
			SET k v -> error: NOAUTH Authentication required.
			AUTH sesam -> error: WRONGPASS invalid username-password pair or user is disabled.
			AUTH "" -> error: WRONGPASS invalid username-password pair or user is disabled.
			AUTH root sesame -> error: WRONGPASS invalid username-password pair or user is disabled.
			HELLO 3 AUTH default no -> error: WRONGPASS invalid username-password pair or user is disabled.
			PING -> error: NOAUTH Authentication required.
			AUTH sesame -> "OK"
			AUTH no -> error: WRONGPASS invalid username-password pair or user is disabled.
			GET k -> null
			RESET -> "RESET"
			GET k -> error: NOAUTH Authentication required.`)

		// The limits are lifted for the very next command of a pipeline.
		c, long := dial(), strings.Repeat("x", 20<<10)
		if got := c.Do("HELLO", "3").Text; !strings.HasPrefix(got, "NOAUTH HELLO must be called") {
			t.Errorf("HELLO without the password: %q", got)
		}
		c.Write(servertest.Encode("HELLO", "3", "AUTH", "default", "sesame") + servertest.Encode("ECHO", long))
		if hello, echo := c.Read(), c.Read(); hello.Err() != nil || echo.Text != long {
			t.Errorf("HELLO with the password: %q, then %.40q", hello.Raw, echo.Raw)
		}
		for input, want := range map[string]string{
			"*11\r\n":          "-ERR Protocol error: unauthenticated multibulk length",
			"*1\r\n$16385\r\n": "-ERR Protocol error: unauthenticated bulk length",
		} {
			c := dial()
			c.Write(input)
			if got := c.Rest(); !strings.HasPrefix(got, want) {
				t.Errorf("%q before AUTH: got %q, want %q", input, got, want)
			}
		}
	})
}

func TestOnlyThreeCommandsRunBeforeAuth(t *testing.T) {
	s := servertest.Start(t, server.Options{Password: "sesame"})
	trusted, stranger := s.Dial(), s.Dial()
	trusted.Do("AUTH", "sesame")
	for _, name := range trusted.Do("COMMAND", "LIST").Items {
		if name.Text == "auth" || name.Text == "hello" || name.Text == "quit" {
			continue
		}
		declared := trusted.Do("COMMAND", "INFO", name.Text).Items[0].Items
		arity, _ := strconv.Atoi(strings.TrimPrefix(declared[1].Text, "-"))
		command := strings.Split(name.Text, "|")
		if hasSubcommands := len(declared[9].Items) > 0; hasSubcommands && arity > 1 {
			continue
		}
		for len(command) < arity {
			command = append(command, "1")
		}
		if got := stranger.Do(command...); got.Err() == nil || !strings.Contains(got.Text, "NOAUTH") {
			t.Errorf("%q before AUTH: %q", command, got.Raw)
		}
	}
}

func TestClientCommands(t *testing.T) {
	likeRedis(t, "", func(t *testing.T, dial func() *servertest.Client) {
		c, other := dial(), dial()
		talk(t, c, `
			CLIENT -> error: ERR wrong number of arguments for 'client' command
			client nope -> error: ERR unknown subcommand 'nope'. Try CLIENT HELP.
			CLIENT ID 1 -> error: ERR wrong number of arguments for 'client|id' command
			CLIENT SETNAME "a\nb" -> error: ERR Client names cannot contain spaces, newlines or special characters.
			CLIENT SETINFO colour red -> error: ERR Unrecognized option 'colour'
			CLIENT SETINFO lib-name "a b" -> error: ERR lib-name cannot contain spaces, newlines or special characters.
			CLIENT LIST TYPE nope -> error: ERR Unknown client type 'nope'
			CLIENT LIST TYPE master -> ""
			CLIENT LIST ID x -> error: ERR Invalid client ID
			CLIENT LIST nope -> error: ERR syntax error
			CLIENT KILL 127.0.0.1:1 -> error: ERR No such client
			CLIENT KILL ID 0 -> error: ERR client-id should be greater than 0
			CLIENT KILL ID 999 -> 0
			CLIENT KILL ID 9 ADDR -> error: ERR syntax error
			CLIENT KILL USER bob -> error: ERR No such user 'bob'
			CLIENT KILL MAXAGE 0 -> error: ERR maxage should be greater than 0
			CLIENT KILL MAXAGE 100000 -> 0
			CLIENT KILL SKIPME maybe -> error: ERR syntax error
			CLIENT UNBLOCK 999 -> 0
			CLIENT UNBLOCK 999 nope -> error: ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR`)

		id := other.Do("CLIENT", "ID").Text
		talk(t, other, `
			CLIENT SETNAME bob -> "OK"
			CLIENT SETINFO LIB-NAME lib -> "OK"
			CLIENT SETINFO LIB-VER 1.0 -> "OK"
			SELECT 3 -> "OK"
			WATCH a b -> "OK"
			MULTI -> "OK"
			PING -> "QUEUED"`)
		line := " " + strings.Replace(c.Do("CLIENT", "LIST", "ID", id).Text, "\n", " ", 1)
		for _, field := range []string{
			"id=" + id, "addr=" + other.Conn.LocalAddr().String(), "name=bob", "flags=x", "db=3",
			"multi=1", "watch=2", "user=default", "resp=2", "lib-name=lib", "lib-ver=1.0",
		} {
			if !strings.Contains(line, " "+field+" ") {
				t.Errorf("no %s in %q", field, line)
			}
		}
		if got := c.Do("CLIENT", "INFO").Text; !strings.Contains(got, " cmd=client|info ") {
			t.Errorf("CLIENT INFO: %q", got)
		}

		talk(t, c, `CLIENT KILL TYPE normal -> 1`)
		if list := c.Do("CLIENT", "LIST").Text; other.Rest() != "" || strings.Count(list, "\n") != 1 {
			t.Errorf("after CLIENT KILL: %q", list)
		}
		c.Send("CLIENT", "KILL", c.Conn.LocalAddr().String())
		if got := c.Rest(); got != "+OK\r\n" {
			t.Errorf("a client that kills itself: %q", got)
		}
	})
}
