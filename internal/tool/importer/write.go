package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/redcon"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/tool/remote"
)

// The rows on their way at one time are enough to keep the server busy, and
// few enough that little is in doubt when it fails.
const (
	batchSize    = 64 << 10 // bytes
	batchesAhead = 4
)

// A receipt stands for a row that has been sent.
type receipt struct {
	line    int
	replies int
}

// Write sends the rows of a file that has passed Check, and returns how many
// were written. It stops soon after the server refuses one or ctx ends, and
// the error then says exactly how far it came.
func (im *Import) Write(ctx context.Context) (rows int, err error) {
	conn, err := im.Server.Dial(ctx)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	records, bar, err := im.pass("writing")
	defer bar.Done()
	if err != nil {
		return 0, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	sent := make(chan []receipt, batchesAhead)
	var sendErr error
	go func() {
		defer close(sent)
		sendErr = im.send(ctx, records, conn, sent)
	}()
	var a account
	for batch := range sent {
		for _, r := range batch {
			a.readReplies(conn, r)
		}
		if a.failed() {
			stop()
		}
	}
	if a.failed() {
		return a.written, a.explain(a.broken)
	} else if sendErr != nil {
		return a.written, a.explain(sendErr)
	}
	return a.written, nil
}

// send announces each batch before it sends it, so that no row can reach the
// server without being accounted for.
func (im *Import) send(ctx context.Context, records *records, conn *remote.Conn, sent chan<- []receipt) error {
	var commands []byte
	for more := true; more; {
		var batch []receipt
		for commands = commands[:0]; len(commands) < batchSize; {
			rec, err := records.next()
			more = !errors.Is(err, io.EOF)
			if !more {
				break
			} else if err != nil {
				return err
			} else if rec.faults != nil {
				return fmt.Errorf("the file has changed since it was checked: %w", rec.faults[0])
			}
			r := receipt{line: rec.row.Line}
			commands, r.replies = im.appendCommands(commands, rec)
			if r.replies > 0 {
				batch = append(batch, r)
			}
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		sent <- batch
		if err := conn.SendEncoded(commands); err != nil {
			return err
		}
	}
	return nil
}

// appendCommands joins the team first, so that the row's points count for it.
func (im *Import) appendCommands(dst []byte, rec *record) (_ []byte, commands int) {
	if rec.team != "" {
		dst = appendWords(redcon.AppendArray(dst, 4), "LB.JOIN", im.Key, rec.team, rec.member)
		commands++
	}
	if len(rec.values) == 0 {
		return dst, commands
	}
	var condition []string
	if im.Mode == Best {
		condition = []string{"IF", "BETTER"}
	}
	dst = appendWords(redcon.AppendArray(dst, 3+3*len(rec.values)+len(condition)), "LB.WRITE", im.Key, rec.member)
	for _, v := range rec.values {
		field, verb := &im.definition.Fields[v.field], "SET"
		if im.Mode == Add && field.Type != number.Text {
			verb = "ADD"
		}
		dst = appendWords(dst, verb, field.Name, v.text)
	}
	return appendWords(dst, condition...), commands + 1
}

func appendWords(dst []byte, words ...string) []byte {
	for _, word := range words {
		dst = redcon.AppendBulkString(dst, word)
	}
	return dst
}

// An account records what became of each row that was sent.
type account struct {
	written     int
	lastWritten int // a line
	refused     []refusal
	broken      error // why no more replies can be read
	// The first and the last line that were sent but not answered.
	firstInDoubt, lastInDoubt int

	scratch [24]byte
}

type refusal struct {
	line   int
	reason remote.Refusal
}

func (a *account) failed() bool { return a.refused != nil || a.broken != nil }

// readReplies reads the replies to one row.
func (a *account) readReplies(conn *remote.Conn, r receipt) {
	var reason remote.Refusal
	for i := 0; i < r.replies && a.broken == nil; i++ {
		if _, err := conn.ReadValue(a.scratch[:]); err == nil {
			continue
		} else if refused, ok := errors.AsType[remote.Refusal](err); ok {
			reason = refused
		} else {
			a.broken, a.firstInDoubt = err, r.line
			conn.Close() // the sender may be waiting on it
		}
	}
	switch {
	case a.broken != nil:
		a.lastInDoubt = r.line
	case reason != "":
		a.refused = append(a.refused, refusal{r.line, reason})
	default:
		a.written++
		a.lastWritten = r.line
	}
}

// explain says what a user needs to take the import up again.
func (a *account) explain(cause error) error {
	var b strings.Builder
	if a.written == 0 {
		b.WriteString("the import stopped before it wrote a row")
	} else {
		fmt.Fprintf(&b, "the import stopped after %s, and the last line written was %d", plural(a.written, "row"), a.lastWritten)
	}
	for _, r := range a.refused {
		fmt.Fprintf(&b, "\nline %d was refused: %s", r.line, r.reason)
		if r.line > a.lastWritten {
			break // it goes without saying that later lines were not written
		}
	}
	if a.broken != nil {
		fmt.Fprintf(&b, "\nlines %d to %d got no reply, and may have been written too", a.firstInDoubt, a.lastInDoubt)
	}
	if cause != nil {
		return fmt.Errorf("%s\ncause: %w", b.String(), cause)
	}
	return errors.New(b.String())
}
