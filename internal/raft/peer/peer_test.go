package peer_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"testing"
	"time"

	"github.com/tiebreakdb/tiebreak/internal/raft/peer"
)

const (
	secret  = "the secret of the cluster"
	message = "a member's name"
)

// A tap keeps what is sent on a connection.
type tap struct {
	net.Conn
	sent *bytes.Buffer
}

func (t tap) Write(p []byte) (int, error) {
	t.sent.Write(p)
	return t.Conn.Write(p)
}

// open returns a port that echoes on the service "echo", and all that it sends as a dialer.
func open(t *testing.T, secret string) (port *peer.Port, address string, sent *bytes.Buffer) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	sent = new(bytes.Buffer)
	port, err = peer.Open(listener, func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		return tap{conn, sent}, err
	}, secret)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(port.Close)
	service := port.Listen("echo")
	go func() {
		for conn, err := service.Accept(); err == nil; conn, err = service.Accept() {
			go func() { _, _ = io.Copy(conn, conn) }() // until it is closed
		}
	}()
	return port, listener.Addr().String(), sent
}

func echoes(conn net.Conn, err error) bool {
	if err != nil {
		return false
	}
	reply := make([]byte, len(message))
	_, _ = io.WriteString(conn, message) // The reply tells.
	_, err = io.ReadFull(conn, reply)
	return err == nil && string(reply) == message
}

func TestTrafficIsEncryptedAndEndsWithThePort(t *testing.T) {
	for _, secret := range []string{secret, ""} {
		other, address, _ := open(t, secret)
		port, _, sent := open(t, secret)
		conn, err := port.Dial(address, "echo", time.Minute)
		if !echoes(conn, err) {
			t.Fatal("no echo:", err)
		}
		if sent.Len() == 0 || bytes.Contains(sent.Bytes(), []byte(message)) {
			t.Errorf("the wire carried %q", sent)
		}
		if echoes(port.Dial(address, "another", time.Minute)) {
			t.Error("a connection to no service was served")
		}
		other.Close()
		if echoes(conn, nil) {
			t.Error("a connection has outlived its port")
		}
	}
}

func TestOnlyHoldersOfTheSecretAreServed(t *testing.T) {
	_, address, _ := open(t, secret)
	for _, wrong := range []string{"", secret + "!"} {
		stranger, _, _ := open(t, wrong)
		if _, err := stranger.Dial(address, "echo", time.Minute); !errors.Is(err, peer.ErrSecret) {
			t.Errorf("with the secret %q: %v", wrong, err)
		}
	}
	// These do not check the port, so that it is the port that refuses.
	for name, certificates := range map[string][]tls.Certificate{"no certificate": nil, "another key": peer.Certificates(t, "another")} {
		if echoes(tls.Dial("tcp", address, &tls.Config{ServerName: "echo", InsecureSkipVerify: true, Certificates: certificates})) {
			t.Errorf("a client with %s was served", name)
		}
	}
	if !echoes(tls.Dial("tcp", address, &tls.Config{ServerName: "echo", InsecureSkipVerify: true, Certificates: peer.Certificates(t, secret)})) {
		t.Error("the same client was refused with the right key")
	}
	if echoes(net.Dial("tcp", address)) {
		t.Error("plain text was served")
	}
}

func TestIdleStrangersHoldFewDescriptorsAndKeepNoNodeOut(t *testing.T) {
	_, address, _ := open(t, secret)
	port, _, _ := open(t, secret)
	established, err := port.Dial(address, "echo", time.Minute)
	if !echoes(established, err) {
		t.Fatal("no echo:", err)
	}
	beforeTimeouts := time.Now().Add(peer.HandshakeTimeout)
	idle := make([]net.Conn, 3*peer.MaxHandshakes)
	for i := range idle {
		idle[i], err = net.Dial("tcp", address)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = idle[i].Close() }) // It has sent nothing.
	}
	for i, conn := range idle[:len(idle)-peer.MaxHandshakes] {
		_ = conn.SetReadDeadline(beforeTimeouts) // The read tells.
		if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
			t.Fatalf("idle connection %d was not closed: %v", i, err)
		}
	}
	if !echoes(established, nil) || !echoes(port.Dial(address, "echo", time.Minute)) {
		t.Error("a node has lost its connection, or cannot make another")
	}
}
