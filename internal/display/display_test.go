package display

import "testing"

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		"张三 \"Zoë\" 👩\u200d🔧 \ufffd": "张三 \"Zoë\" 👩\u200d🔧 \ufffd",
		"\x1b[2J\a":                  `\x1b[2J\a`,
		"a\r\n\tb\x00":               `a\r\n\tb\x00`,
		"\u009b\x9b\x7f":             `\u009b\x9b\x7f`,
		"\u202eevil\u2028":           `\u202eevil\u2028`,
	} {
		if got := Text(text); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
