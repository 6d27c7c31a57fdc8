package importer

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tiebreakdb/tiebreak/internal/tool/remote"
)

// An account records what became of each row that was sent.
type account struct {
	written     int // lines
	rows        int // those of them that made a row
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
		if r.isRow {
			a.rows++
		}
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
			break // no later line was written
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
