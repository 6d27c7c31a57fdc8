package peer

import (
	"crypto/ed25519"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"math/big"
)

// protocol names the version of all that nodes say to each other.
const protocol = "tiebreak-node/1"

// ErrSecret says that the other side does not have this node's secret.
var ErrSecret = errors.New("it has another cluster secret")

// configure returns the TLS settings of both sides. Every node derives the same
// key pair from the secret, and accepts only a peer that proves to hold it.
func configure(secret string) (*tls.Config, error) {
	// Whoever can connect sees the public key, and can try guesses against it.
	const rounds = 50_000
	seed, err := pbkdf2.Key(sha256.New, secret, []byte(protocol), rounds, ed25519.SeedSize)
	if err != nil {
		return nil, err
	}
	private := ed25519.NewKeyFromSeed(seed)
	public := private.Public().(ed25519.PublicKey)
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return nil, err
	}
	return &tls.Config{
		MinVersion:   tls.VersionTLS13,
		NextProtos:   []string{protocol},
		Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}},
		ClientAuth:   tls.RequireAnyClientCert,
		// There is no authority or name to verify: VerifyConnection compares the key.
		InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			if len(state.PeerCertificates) == 0 || !public.Equal(state.PeerCertificates[0].PublicKey) {
				return ErrSecret
			}
			return nil
		},
		SessionTicketsDisabled:      true,
		DynamicRecordSizingDisabled: true,
	}, nil
}
