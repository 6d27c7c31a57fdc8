package casetest

import (
	"errors"
	"regexp"
	"strings"
)

// Split divides a line into words as a shell would, with no expansion.
func Split(line string) ([]string, error) {
	var words []string
	var word []byte // nil between words
	var quote byte
	for i := 0; i < len(line); i++ {
		c := line[i]
		if quote == 0 && (c == ' ' || c == '\t') {
			if word != nil {
				words, word = append(words, string(word)), nil
			}
			continue
		}
		if word == nil {
			word = []byte{}
		}
		switch {
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case c == '\\' && i+1 < len(line) && (quote == 0 || quote == '"' && (line[i+1] == '"' || line[i+1] == '\\')):
			i++
			word = append(word, line[i])
		default:
			word = append(word, c)
		}
	}
	if quote != 0 {
		return nil, errors.New("a quote is not closed")
	}
	if word != nil {
		words = append(words, string(word))
	}
	return words, nil
}

var (
	plainWord = regexp.MustCompile(`^[^\s"'\\]+$`)
	escaper   = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
)

// Join writes a command as a case would.
func Join(command []string) string {
	line := ">"
	for _, word := range command {
		if !plainWord.MatchString(word) {
			word = `"` + escaper.Replace(word) + `"`
		}
		line += " " + word
	}
	return line
}
