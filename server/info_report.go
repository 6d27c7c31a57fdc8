package server

import (
	"fmt"
	"math/bits"
	"strings"
)

// A report is the text of INFO.
type report struct {
	strings.Builder
	asSentinel bool
	address    string // at which the caller reached the server, if it is a connection
}

var oneLine = strings.NewReplacer("\r", " ", "\n", " ")

func (r *report) section(title string) {
	if r.Len() > 0 {
		r.WriteString("\r\n")
	}
	r.WriteString("# " + title + "\r\n")
}

func (r *report) text(name, value string) {
	r.WriteString(name + ":" + oneLine.Replace(value) + "\r\n")
}

func (r *report) number(name string, n int64) { r.text(name, fmt.Sprint(n)) }

func (r *report) flag(name string, set bool) {
	if set {
		r.number(name, 1)
	} else {
		r.number(name, 0)
	}
}

// size writes a number of bytes twice: for a program and for a person.
func (r *report) size(name string, n int64) {
	r.number(name, n)
	human := fmt.Sprintf("%dB", n)
	if power := (bits.Len64(uint64(n)) - 1) / 10; power > 0 {
		human = fmt.Sprintf("%.2f%c", float64(n)/float64(int64(1)<<(10*power)), "BKMGTPE"[power])
	}
	r.text(name+"_human", human)
}

// outcome writes Redis's field for how some work went and, if badly, why.
func (r *report) outcome(name string, err error) {
	if err == nil {
		r.text(name+"_status", "ok")
		return
	}
	r.text(name+"_status", "err")
	r.text(name+"_error", err.Error())
}
