// Package secret holds a password in a form that can be checked in constant
// time and cannot be printed by mistake.
package secret

import (
	"crypto/sha256"
	"crypto/subtle"
)

// A Password checks attempts. The zero value requires none.
type Password struct {
	// Digests are of one length, so comparing them does not tell the password's.
	digest   [sha256.Size]byte
	required bool
}

// NewPassword returns a Password that is required unless text is empty.
func NewPassword(text string) Password {
	return Password{digest: sha256.Sum256([]byte(text)), required: text != ""}
}

// Required reports whether there is a password.
func (p *Password) Required() bool { return p.required }

// Accepts reports whether attempt is the password, or none is required.
func (p *Password) Accepts(attempt []byte) bool {
	digest := sha256.Sum256(attempt)
	return !p.required || subtle.ConstantTimeCompare(digest[:], p.digest[:]) == 1
}
