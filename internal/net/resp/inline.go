package resp

import (
	"bytes"
	"encoding/hex"
	"fmt"
)

// maxInline is the length of the longest inline command.
const maxInline = 64 << 10

const errQuotes = ProtocolError("unbalanced quotes in request")

// inline frames a command that is typed as one line. It does not use redcon's
// splitter, which allocates the rest of the line for every word, and reads
// "\x41" as "x41" where Redis reads "A".
func (f *Framer) inline(input []byte, args [][]byte) ([][]byte, int, error) {
	window := input[:min(len(input), maxInline+len("\r\n"))]
	end := len(window)
	newline := bytes.IndexByte(window[f.checked:], '\n')
	if newline >= 0 {
		end = f.checked + newline
	}
	line := bytes.TrimSuffix(input[:end], []byte("\r"))
	if len(line) > maxInline {
		return args, 0, ProtocolError(fmt.Sprintf("too big inline request (the limit is %d bytes)", maxInline))
	}
	if newline < 0 {
		f.checked = end
		return args, 0, nil
	}
	f.checked = 0

	before := len(args)
	for {
		for len(line) > 0 && isSpace(line[0]) {
			line = line[1:]
		}
		if len(line) == 0 {
			return args, end + 1, nil
		}
		word, rest, err := cutWord(line)
		switch {
		case err != nil:
			return args[:before], 0, err
		case len(word) > f.Limits.Argument:
			return args[:before], 0, f.Limits.argumentTooLong()
		case len(args)-before == f.Limits.Arguments:
			return args[:before], 0, f.Limits.tooManyArguments()
		}
		args, line = append(args, word[:len(word):len(word)]), rest
	}
}

func isSpace(b byte) bool { return b == ' ' || '\t' <= b && b <= '\r' }

// cutWord returns the first word of line, unquoted in place. A quote may open
// anywhere in a word, and closing it ends the word.
func cutWord(line []byte) (word, rest []byte, err error) {
	n := 0
	for n < len(line) && !isSpace(line[n]) && line[n] != '"' && line[n] != '\'' {
		n++
	}
	word, rest = line[:n], line[n:]
	if len(rest) == 0 || isSpace(rest[0]) {
		return word, rest, nil
	}
	quote := rest[0]
	for rest = rest[1:]; len(rest) > 0 && rest[0] != quote; {
		b, size := unescape(rest, quote)
		word, rest = append(word, b), rest[size:]
	}
	if len(rest) == 0 || len(rest) > 1 && !isSpace(rest[1]) {
		return nil, nil, errQuotes
	}
	return word, rest[1:], nil
}

// unescape returns the first byte that quoted text stands for, and how many
// bytes spell it.
func unescape(text []byte, quote byte) (b byte, size int) {
	if text[0] != '\\' || len(text) == 1 || quote == '\'' && text[1] != '\'' {
		return text[0], 1
	}
	switch text[1] {
	case 'n':
		return '\n', 2
	case 'r':
		return '\r', 2
	case 't':
		return '\t', 2
	case 'b':
		return '\b', 2
	case 'a':
		return '\a', 2
	case 'x':
		var decoded [1]byte
		if n, _ := hex.Decode(decoded[:], text[2:min(len(text), 4)]); n == 1 {
			return decoded[0], 4
		}
	}
	return text[1], 2
}
