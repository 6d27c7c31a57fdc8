package api

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tiebreakdb/tiebreak/internal/command"
	"github.com/tiebreakdb/tiebreak/internal/db/clock"
	"github.com/tiebreakdb/tiebreak/internal/fault"
	"github.com/tiebreakdb/tiebreak/internal/http/access"
	"github.com/tiebreakdb/tiebreak/internal/jsontext"
)

const maxBody = 1 << 20

var (
	errNoCommands = access.Error(http.StatusForbidden, "this server takes no commands over HTTP: start it with --http-commands")
	errNoCommand  = fault.Invalid(`the body must be a JSON array of strings, in UTF-8, such as ["LB.TOP","arena","10"]`)
)

func (a *api) runCommand(w http.ResponseWriter, r *http.Request) error {
	if a.Commands == nil {
		return errNoCommands
	}
	at, _, err := parseRequest(r, maxRows)
	if err != nil {
		return err
	}
	args, err := readCommand(w, r)
	if err != nil {
		return err
	}
	visitor := access.VisitorOf(r)
	request := command.Request{Database: at.DB, Rules: visitor.Rules(), Args: args, Answer: func(reply []byte) {
		if reply[0] == '-' { // A script has returned an error.
			fail(w, commandError(visitor, command.Error(reply[1:len(reply)-2])))
			return
		}
		w.Header().Set("Content-Type", jsonType)
		out := bufio.NewWriter(w)
		_, _ = out.WriteString(`{"result":`)
		writeReply(out, reply)
		_ = out.WriteByte('}')
		_ = out.Flush() // A client that has gone needs no answer.
	}}
	if err := request.SendTo(a.Commands); err != nil {
		return commandError(visitor, err)
	}
	return nil
}

// commandError returns the error that a connection would get, with a status.
func commandError(visitor access.Visitor, err error) error {
	text := command.ErrorText(err)
	switch code, _, _ := strings.Cut(text, " "); {
	case code == "NOPERM":
		return visitor.Refuse(text)
	case code == "OOM", code == "READONLY", code == "LOADING", code == "TRYAGAIN", code == "UNCERTAIN",
		errors.Is(err, fault.ErrClosed), errors.Is(err, clock.ErrTooFarAhead):
		return access.Error(http.StatusServiceUnavailable, text)
	}
	return fault.Invalid(text)
}

func readCommand(w http.ResponseWriter, r *http.Request) ([][]byte, error) {
	// A form on another site cannot send this type.
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != jsonType {
		return nil, fault.Invalid("a command needs the header Content-Type: application/json")
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if err != nil {
		return nil, fault.Invalid("cannot read the body, which may have up to 1 MiB: " + err.Error())
	}
	var words []word
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	if !utf8.Valid(body) || json.Unmarshal(body, &words) != nil || len(words) == 0 {
		return nil, errNoCommand
	}
	args := make([][]byte, len(words))
	for i := range words {
		args[i] = words[i]
	}
	return args, nil
}

// A word is an argument, in either form that package jsontext writes.
type word []byte

func (w *word) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		var text string
		err := json.Unmarshal(data, &text)
		*w = word(text)
		return err
	}
	var object map[string][]byte
	if json.Unmarshal(data, &object) != nil || len(object) != 1 || object[jsontext.BytesKey] == nil {
		return errNoCommand
	}
	*w = object[jsontext.BytesKey]
	return nil
}

// writeReply writes one of the server's own RESP2 replies as JSON, and returns
// what follows it. out keeps any error for its Flush.
func writeReply(out *bufio.Writer, reply []byte) (rest []byte) {
	line, rest, _ := bytes.Cut(reply[1:], []byte("\r\n"))
	value := out.AvailableBuffer()
	switch kind := reply[0]; kind {
	case ':':
		value = line
	case '+':
		value = jsontext.Append(value, string(line))
	case '-':
		value = appendError(value, string(line))
	default:
		switch n, _ := strconv.Atoi(string(line)); {
		case n < 0:
			value = append(value, "null"...)
		case kind == '$':
			value, rest = jsontext.Append(value, string(rest[:n])), rest[n+2:]
		default:
			return writeArray(out, n, rest)
		}
	}
	_, _ = out.Write(value)
	return rest
}

func writeArray(out *bufio.Writer, n int, elements []byte) (rest []byte) {
	_ = out.WriteByte('[')
	for i := range n {
		if i > 0 {
			_ = out.WriteByte(',')
		}
		elements = writeReply(out, elements)
	}
	_ = out.WriteByte(']')
	return elements
}
