package remote

import (
	"errors"
	"io"
	"log"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tiebreakdb/tiebreak/internal/testing/redistest"
)

func TestParse(t *testing.T) {
	for _, c := range []struct {
		address, host string
		database      int
		tls           bool
	}{
		{"127.0.0.1:7000", "127.0.0.1:7000", 0, false},
		{"ranks.example", "ranks.example:6379", 0, false},
		{"[::1]:7000", "[::1]:7000", 0, false},
		{"redis://:secret@ranks.example/3", "ranks.example:6379", 3, false},
		{"rediss://ranks.example:7000", "ranks.example:7000", 0, true},
	} {
		s, err := Parse(c.address, "")
		if err != nil {
			t.Fatalf("%s: %v", c.address, err)
		}
		if tls := s.options.TLSConfig != nil; s.String() != c.host || s.Database() != c.database || tls != c.tls {
			t.Errorf("%s: got %s, database %d, TLS %v", c.address, s, s.Database(), tls)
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
		"redis://:secret%zz@ranks.example", "redis://:1/secret@ranks.example", "http://:secret@ranks.example",
	} {
		if _, err := Parse(address, ""); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestBothKindsOfConnectionLogInAndSelect(t *testing.T) {
	address := redistest.Start(t, "--requirepass", "open sesame")
	server, err := Parse("redis://:stale@"+address+"/2", "open sesame")
	if err != nil {
		t.Fatal(err)
	}
	client, err := server.Client(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() })
	if err := client.MSet(t.Context(), "lines", "a\r\nb", "empty", "").Err(); err != nil {
		t.Fatal(err)
	}

	conn, err := server.Dial(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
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
		_, clientErr := server.Client(t.Context())
		_, dialErr := server.Dial(t.Context())
		for _, err := range []error{clientErr, dialErr} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("password %q: got %v", password, err)
			}
		}
	}
}

func TestAMistakeAboutTLSComesWithItsMend(t *testing.T) {
	site := httptest.NewUnstartedServer(nil) // for its certificate: no handshake gets through
	site.Config.ErrorLog = log.New(io.Discard, "", 0)
	site.StartTLS()
	defer site.Close()
	address := site.Listener.Addr().String()
	for scheme, want := range map[string]string{"": "rediss://" + address, "rediss://": "SSL_CERT_FILE"} {
		server, _ := Parse(scheme+address, "")
		_, clientErr := server.Client(t.Context())
		_, dialErr := server.Dial(t.Context())
		for _, err := range []error{clientErr, dialErr} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("scheme %q: got %v", scheme, err)
			}
		}
	}
}
