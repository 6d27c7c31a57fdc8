package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tiebreakdb/tiebreak/internal/net/resp"
)

// readSecret returns the one line of a file, however an editor saved it, or ""
// if there is no path.
func readSecret(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	data, err := os.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return "", fmt.Errorf("read the secret: %w", err)
	}
	lines := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\r' || r == '\n' })
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
	if len(lines) == 0 {
		return "", fmt.Errorf("%s is empty: write the secret into it, as one line", path)
	}
	secret := lines[0]
	switch {
	case len(lines) > 1:
		return "", fmt.Errorf("%s has several lines: it must hold only the secret", path)
	case !utf8.ValidString(secret) || strings.ContainsRune(secret, 0):
		return "", fmt.Errorf("%s is not UTF-8 text: save it as that, since clients send the secret so", path)
	case len(secret) > resp.Unauthenticated.Argument:
		return "", fmt.Errorf("the secret in %s is longer than the %d bytes that a client may send", path, resp.Unauthenticated.Argument)
	case secret != strings.TrimSpace(secret):
		return "", fmt.Errorf("the secret in %s starts or ends with a space: remove it", path)
	}
	return secret, nil
}
