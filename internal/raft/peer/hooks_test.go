package peer

import (
	"crypto/tls"
	"testing"
)

// The limits on strangers.
const (
	MaxHandshakes    = maxHandshakes
	HandshakeTimeout = handshakeTimeout
)

// Certificates returns what a node with the given secret presents.
func Certificates(tb testing.TB, secret string) []tls.Certificate {
	config, err := configure(secret)
	if err != nil {
		tb.Fatal(err)
	}
	return config.Certificates
}
