// Package secret reads the files that hold passwords, and keeps a password in a
// form that can be checked in constant time and cannot be printed by mistake.
package secret

import (
	"crypto/sha256"
	"crypto/subtle"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Digest stands for a password. Digests are of one length, so comparing them
// does not tell the password's.
type Digest [sha256.Size]byte

// Of returns the digest of a password.
func Of(password []byte) Digest { return sha256.Sum256(password) }

// Equal reports whether two digests are of the same password.
func (d Digest) Equal(other Digest) bool { return subtle.ConstantTimeCompare(d[:], other[:]) == 1 }

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// ReadLines returns the lines of a text file, however an editor saved it: with a
// byte-order mark, as UTF-16, or with any system's line ends.
func ReadLines(path string) ([]string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return strings.Split(lineEnds.Replace(string(data)), "\n"), err
}

// IsText reports whether a line is UTF-8 text, which is how clients send passwords.
func IsText(line string) bool { return utf8.ValidString(line) && !strings.ContainsRune(line, 0) }
