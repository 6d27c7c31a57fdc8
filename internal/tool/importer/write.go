package importer

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/tiebreakdb/tiebreak/internal/rows/number"
	"github.com/tiebreakdb/tiebreak/internal/tool/remote"
	"github.com/tiebreakdb/tiebreak/internal/value/boarddef"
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
	isRow   bool // and not only a team or a profile
}

// Write sends the rows of a file that has passed Check. It stops soon after the
// server refuses one or ctx ends, and the error then says exactly how far it came.
func (im *Import) Write(ctx context.Context) (Result, error) {
	conn, err := im.Server.Dial(ctx)
	if err != nil {
		return Result{}, err
	}
	defer conn.Close()
	if len(im.Create) > 0 {
		if _, err := conn.Do(append([]string{"LB.CREATE", im.Key}, im.Create...)...); err != nil {
			return Result{}, fmt.Errorf("nothing was written: %w", remote.BoardError(im.Key, err))
		}
	}
	records, bar, err := im.pass("writing")
	defer bar.Done()
	if err != nil {
		return Result{}, err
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
	im.result.Rows = a.rows
	if a.failed() {
		return im.result, a.explain(a.broken)
	} else if sendErr != nil {
		return im.result, a.explain(sendErr)
	}
	return im.result, nil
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
			}
			if err != nil {
				return err
			}
			if rec.faults != nil {
				return fmt.Errorf("the file has changed since it was checked: %w", rec.faults[0])
			}
			im.nameRepeat(rec)
			r := receipt{line: rec.row.Line, isRow: rec.makesRow()}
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

// nameRepeat fills in the name of a repeat, of which Check knows only the line.
func (im *Import) nameRepeat(rec *record) {
	for i, repeat := range im.result.Repeats {
		if repeat.Line == rec.row.Line {
			im.result.Repeats[i].Member = rec.member
		}
	}
}

// appendCommands joins the team first, so that the row's points count for it.
func (im *Import) appendCommands(dst []byte, rec *record) (_ []byte, commands int) {
	if rec.team != "" {
		dst = remote.AppendCommand(dst, "LB.JOIN", im.Key, rec.team, rec.member)
		commands++
	}
	var room [32]string
	write := append(room[:0], "LB.WRITE", im.Key, rec.member)
	if rec.amends {
		write = append(room[:0], "LB.AMEND", im.Key, im.Amend, rec.member)
	} else if rec.at != "" {
		write = append(write, "AT", rec.at)
	}
	bare := len(write)
	for _, v := range rec.values {
		switch {
		case v.unset && im.adds(v.field) && rec.amends: // The cell adds nothing, and an amendment takes no IF.
		case v.unset && im.adds(v.field):
			// The cell adds nothing, and must not wipe out the sum. It still makes a row.
			dst = remote.AppendCommand(dst, append(write[:bare:bare], "UNSET", v.field.Name, "IF", "NEW")...)
			commands++
		case v.unset:
			write = append(write, "UNSET", v.field.Name)
		case im.adds(v.field):
			write = append(write, "ADD", v.field.Name, v.text)
		default:
			write = append(write, "SET", v.field.Name, v.text)
		}
	}
	if len(write) == bare {
		return dst, commands
	}
	if im.Mode == Best && rec.makesRow() {
		write = append(write, "IF", "BETTER")
	}
	return remote.AppendCommand(dst, write...), commands + 1
}

// adds reports whether a field's values are added. The number of a group, or in a
// profile, is a label and no quantity.
func (im *Import) adds(field *boarddef.Field) bool {
	return im.Mode == Add && field.Type != number.Text && !field.Group && !field.Profile
}
