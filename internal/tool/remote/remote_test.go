package remote

import (
	"errors"
	"io"
	"log"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/redistest"
)

func TestParse(t *testing.T) {
	for address, want := range map[string]Server{
		"127.0.0.1:7000":                     {network: "tcp", address: "127.0.0.1:7000"},
		"localhost":                          {network: "tcp", address: "localhost:6379"},
		":7000":                              {network: "tcp", address: "localhost:7000"},
		"[::1]:7000":                         {network: "tcp", address: "[::1]:7000"},
		"redis://[::1]/":                     {network: "tcp", address: "[::1]:6379"},
		"redis://:secret@localhost/3":        {network: "tcp", address: "localhost:6379", password: "secret", database: 3},
		"ann:a%2Fb@localhost/3?db=1&db=2":    {network: "tcp", address: "localhost:6379", user: "ann", password: "a/b", database: 2},
		"redis://?pool_size=9&client_name=x": {network: "tcp", address: "localhost:6379", clientName: "x"},
		"ann@?auth_empty_password=1":         {network: "tcp", address: "localhost:6379", user: "ann", emptyPassword: true},
		"unix://:secret@/run/r.sock?db=4":    {network: "unix", address: "/run/r.sock", password: "secret", database: 4},
	} {
		if got, err := Parse(address, ""); err != nil || *got != want {
			t.Errorf("%s: got %#v, %v", address, got, err)
		}
	}
	for query, skips := range map[string]bool{"": false, "?skip_verify=false": false, "?skip_verify=true": true} {
		got, err := Parse("rediss://localhost:7000"+query, "")
		if err != nil || got.tls.ServerName != "localhost" || got.tls.InsecureSkipVerify != skips {
			t.Errorf("TLS with %q: got %#v, %v", query, got, err)
		}
	}
	for address, cause := range map[string]string{
		"localhost/x": "'x' is not the number", "localhost/-1": "'-1' is not", "localhost/1/2": "'1/2' is not",
		"localhost?bd=1": "'bd' is unknown", "localhost?skip_verify=true": "'skip_verify' is unknown",
		"rediss://?skip_verify=yes": "true or false", "http://localhost": "'http' is unknown", "unix://": "path of the socket",
	} {
		if _, err := Parse(address, ""); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestAPortAloneIsNotTakenForAHost(t *testing.T) {
	if _, err := Parse("6380", ""); err == nil || !strings.Contains(err.Error(), "127.0.0.1:6380") {
		t.Errorf("got %v", err)
	}
}

func TestABadAddressDoesNotShowItsPassword(t *testing.T) {
	for _, address := range []string{
		"redis://:secret%zz@localhost", "redis://:1/secret@localhost", "http://:secret@localhost",
	} {
		if _, err := Parse(address, ""); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestAConnectionLogsInAndSelects(t *testing.T) {
	address := redistest.Start(t, "--requirepass", "open sesame")
	server, err := Parse("redis://:stale@"+address+"/2", "open sesame")
	if err != nil {
		t.Fatal(err)
	}
	conn, err := server.Dial(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if info, err := conn.Do("CLIENT", "INFO"); err != nil || !strings.Contains(info.Text, " db=2 ") {
		t.Errorf("got %q, %v", info.Text, err)
	}
	replies, err := conn.Pipeline(
		[]string{"MULTI"}, []string{"MSET", "lines", "a\r\nb", "empty", ""}, []string{"INCR", "lines"},
		[]string{"MGET", "lines", "empty", "missing"}, []string{"EXEC"})
	if err != nil {
		t.Fatal(err)
	}
	values := Reply{Items: []Reply{{Text: "a\r\nb"}, {}, {Nil: true}}}
	if exec := replies[4]; !IsRefusal(exec.Err(), "ERR value is not an integer") || !reflect.DeepEqual(exec.Items[2], values) {
		t.Errorf("got %+v", exec)
	}

	if err := errors.Join(conn.Send("INCR", "lines"), conn.Send("MGET", "lines", "empty", "missing")); err != nil {
		t.Fatal(err)
	}
	var refusal Refusal
	if _, err := conn.ReadValue(nil); !errors.As(err, &refusal) {
		t.Fatalf("INCR of a text: got %v", err)
	}
	if n, err := conn.ReadArray(); n != 3 || err != nil {
		t.Fatalf("got an array of %d, %v", n, err)
	}
	for _, want := range [][]byte{[]byte("a\r\nb"), {}, nil} {
		if got, err := conn.ReadValue(nil); err != nil || string(got) != string(want) || (got == nil) != (want == nil) {
			t.Errorf("got %#v, %v; want %#v", got, err, want)
		}
	}

	for password, want := range map[string]string{"": "needs a password", "guess": "WRONGPASS"} {
		server, _ := Parse(address, password)
		if _, err := server.Dial(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("password %q: got %v", password, err)
		}
	}
}

func TestAMistakeAboutTLSComesWithAdvice(t *testing.T) {
	site := httptest.NewUnstartedServer(nil) // for its certificate: no handshake gets through
	site.Config.ErrorLog = log.New(io.Discard, "", 0)
	site.StartTLS()
	defer site.Close()
	address := site.Listener.Addr().String()
	for scheme, want := range map[string]string{"": "rediss://" + address, "rediss://": "SSL_CERT_FILE"} {
		server, _ := Parse(scheme+address, "")
		if _, err := server.Dial(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("scheme %q: got %v", scheme, err)
		}
	}
}

func TestAServerWithoutAPasswordAndAUserWhoMayOnlyRead(t *testing.T) {
	address := redistest.Start(t, "--user", "reader", "on", ">secret", "~*", "+@read")
	for _, login := range []string{":unneeded@", "reader:secret@"} {
		server, _ := Parse(login+address, "")
		conn, err := server.Dial(t.Context())
		if err != nil {
			t.Fatalf("%s: %v", login, err)
		}
		if size, err := conn.Do("DBSIZE"); err != nil || size.Text != "0" {
			t.Errorf("%s: got %+v, %v", login, size, err)
		}
		conn.Close()
	}
}
