package serve

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/testing/servertest"
)

// get returns the status and body of a response.
func get(t *testing.T, trust *tls.Config, url string) string {
	t.Helper()
	client := http.Client{Transport: &http.Transport{TLSClientConfig: trust, DisableKeepAlives: true}, Timeout: time.Minute}
	response, err := client.Get(url)
	must(t, err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return response.Status + "\n" + string(body)
}

func (p program) password(t *testing.T) {
	server, c := p.serve(t, "--password-file", file(t, "\ufeffsesame\r\n"), "--http", "127.0.0.1:0")
	expect(t, c, "ZADD z 1 a", "error: NOAUTH")
	expect(t, c, "AUTH sesame2", "error: WRONGPASS")
	expect(t, c, "AUTH sesame", `"OK"`)
	expect(t, c, "CONFIG SET slowlog-log-slower-than 0", `"OK"`)
	expect(t, c, "AUTH default sesame", `"OK"`)
	expect(t, c, "HELLO 3 AUTH default sesame", `["server"`)
	expect(t, c, "CONFIG SET requirepass sesame", "error: ERR Unknown option")
	expect(t, c, "ZADD z 1 a", "1")

	site := httpAddr(t, server)
	matches(t, get(t, nil, "http://"+site+"/healthz"), "^200 OK\nok\n$")
	for _, path := range []string{"/", "/metrics"} {
		matches(t, get(t, nil, "http://"+site+path), "^401")
		matches(t, get(t, nil, "http://me:sesame2@"+site+path), "^401")
		matches(t, get(t, nil, "http://me:sesame@"+site+path), "^200")
	}
	metrics := get(t, nil, "http://me:sesame@"+site+"/metrics")
	matches(t, metrics, `tiebreak_fsync_duration_seconds_count [1-9]`)
	slowlog := c.Do("SLOWLOG", "GET", "-1").Raw
	matches(t, slowlog, `\(redacted\)`)
	for _, text := range []string{
		metrics, slowlog, c.Do("CONFIG", "GET", "*").Raw, c.Do("INFO", "everything").Raw, c.Do("CLIENT", "LIST").Raw, server.Log(),
	} {
		if strings.Contains(text, "sesame") {
			t.Errorf("the password is in:\n%s", text)
		}
	}
}

// certificate makes the files of a certificate for 127.0.0.1, and a client's trust in it.
func certificate(t *testing.T) (certFile, keyFile string, trust *tls.Config) {
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})
	trust = &tls.Config{RootCAs: x509.NewCertPool()}
	trust.RootCAs.AppendCertsFromPEM(certPEM)
	return file(t, string(certPEM)), file(t, string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))), trust
}

func (p program) tls(t *testing.T) {
	cert, key, trust := certificate(t)
	server, plain := p.serve(t, "--tls-cert", cert, "--tls-key", key, "--http", "127.0.0.1:0")
	plain.Send("SET", "plain", "1")
	if got := plain.Rest(); strings.Contains(got, "OK") {
		t.Errorf("a client without TLS got %q", got)
	}
	matches(t, server.Log(), "level=WARN .*did not use TLS")
	servertest.Dial(t, server.Addr()) // One that never starts its handshake holds up no other.

	conn, err := tls.Dial("tcp", server.Addr(), trust)
	must(t, err)
	c := servertest.NewClient(t, conn)
	expect(t, c, "EXISTS plain", "0")
	expect(t, c, "BZPOPMIN none 0.01", "null")
	if long := strings.Repeat("0123456789", 100_000); c.Do("ECHO", long).Text != long {
		t.Error("a reply of many records came back changed")
	}

	site := httpAddr(t, server)
	matches(t, get(t, trust, "https://"+site+"/metrics"), `^200 OK\n(?s).*tiebreak_commands_total\{command="echo"\} 1`)
	matches(t, get(t, nil, "http://"+site+"/metrics"), "^400")

	c.Send("SHUTDOWN")
	if status := server.Wait(); status != 0 {
		t.Errorf("exit status %d:\n%s", status, server.Log())
	}
}
