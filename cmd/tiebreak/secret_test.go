package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func readSecretOf(t *testing.T, content string) (string, error) {
	path := filepath.Join(t.TempDir(), "password.txt")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return readSecret(path)
}

func TestSecretAsEditorsSaveIt(t *testing.T) {
	for name, content := range map[string]string{
		"printf":      "sé s",
		"echo":        "sé s\n",
		"Notepad":     "\ufeffsé s\r\n",
		"empty lines": "\r\nsé s\n \t\n\n",
		"PowerShell":  "\xff\xfes\x00\xe9\x00 \x00s\x00\r\x00\n\x00",
		"big-endian":  "\xfe\xff\x00s\x00\xe9\x00 \x00s",
	} {
		if got, err := readSecretOf(t, content); got != "sé s" || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestSecretThatIsInDoubt(t *testing.T) {
	for content, want := range map[string]string{
		"":                             "is empty",
		"\ufeff\r\n":                   "is empty",
		"sesame\nsesame\n":             "several lines",
		"sesame \r\n":                  "ends with a space",
		"sesame\xe9\n":                 "not UTF-8",
		"s\x00e\x00":                   "not UTF-8",
		strings.Repeat("sesame", 3000): "longer than",
	} {
		_, err := readSecretOf(t, content)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sesame") {
			t.Errorf("%.20q: got %v, want %q and nothing of the secret", content, err, want)
		}
	}
}
