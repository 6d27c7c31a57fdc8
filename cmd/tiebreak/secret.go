package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/net/resp"
	"github.com/tiebreakdb/tiebreak/internal/secret"
)

// readSecret returns the one line of a file, however an editor saved it, or ""
// if there is no path.
func readSecret(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	lines, err := secret.ReadLines(path)
	if err != nil {
		return "", fmt.Errorf("read the secret: %w", err)
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
	if len(lines) == 0 {
		return "", fmt.Errorf("%s is empty: write the secret into it, as one line", path)
	}
	line := lines[0]
	switch {
	case len(lines) > 1:
		return "", fmt.Errorf("%s has several lines: it must hold only the secret", path)
	case !secret.IsText(line):
		return "", fmt.Errorf("%s is not UTF-8 text: save it as that, since clients send the secret so", path)
	case len(line) > resp.Unauthenticated.Argument:
		return "", fmt.Errorf("the secret in %s is longer than the %d bytes that a client may send", path, resp.Unauthenticated.Argument)
	case line != strings.TrimSpace(line):
		return "", fmt.Errorf("the secret in %s starts or ends with a space: remove it", path)
	}
	return line, nil
}
