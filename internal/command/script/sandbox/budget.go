package sandbox

import (
	"context"
	"slices"
	"time"

	lua "github.com/yuin/gopher-lua"
)

// A script's budget. A unit of work is one instruction, or about 25 ns. Memory
// counts when it is allocated and is never given back, since what a collector
// frees differs from one machine to another.
const (
	mostWork   = 40_000_000
	mostMemory = 64 << 20

	tooMuchWork   = lua.LString("the script has used up its budget of work, which is about a second")
	tooMuchMemory = lua.LString("the script has used up its budget of memory, which is 64 MiB")
)

// What things cost.
const (
	callWork     = 3   // a call between Lua and Go
	errorWork    = 200 // an error that is caught
	numberWork   = 8   // a number that is written or read as text
	bytesPerWork = 8   // copied, compared or hashed

	stringBytes  = 24
	tableBytes   = 96
	slotBytes    = 32  // in a table's list
	entryBytes   = 112 // under any other key
	closureBytes = 80
	upvalueBytes = 64
)

// A budget is what a script has left. It poses as the VM's context, because the VM
// calls Done before each instruction.
type budget struct {
	work, memory int64
	exceeded     lua.LValue // nil, or the error that ends the script

	// The VM searches a list of the open upvalues at each return. So while there
	// are many, instructions cost more.
	upvalues  map[*lua.Upvalue]struct{}
	pruneAt   int
	surcharge int64
}

var _ context.Context = (*budget)(nil)

func (*budget) Deadline() (time.Time, bool) { return time.Time{}, false }
func (*budget) Err() error                  { return nil }
func (*budget) Value(any) any               { return nil }

func (b *budget) Done() <-chan struct{} {
	b.work -= 1 + b.surcharge
	if b.work < 0 {
		b.exceed(tooMuchWork)
	}
	return nil
}

func (b *budget) reset() { *b = budget{work: mostWork, memory: mostMemory} }

func (b *budget) exceed(why lua.LValue) {
	b.exceeded = why
	throw(why)
}

func (b *budget) noteUpvalues(upvalues []*lua.Upvalue) {
	const upvaluesPerWork = 32
	for _, u := range upvalues {
		if b.upvalues == nil {
			b.upvalues = map[*lua.Upvalue]struct{}{}
		}
		b.upvalues[u] = struct{}{}
	}
	if len(b.upvalues) > b.pruneAt {
		open := map[*lua.Upvalue]struct{}{}
		for u := range b.upvalues {
			if !u.IsClosed() {
				open[u] = struct{}{}
			}
		}
		b.upvalues, b.pruneAt = open, 2*len(open)+upvaluesPerWork/2
		b.surcharge = int64(len(open) / upvaluesPerWork)
	}
}

// Work charges units of work. If they are more than is left, it ends the script.
func (s *Sandbox) Work(units int) {
	s.budget.work -= int64(units)
	if s.budget.work < 0 {
		s.budget.exceed(tooMuchWork)
	}
}

// Handle charges the work of going through that many bytes.
func (s *Sandbox) Handle(bytes int) { s.Work(bytes / bytesPerWork) }

// Allocate charges bytes of memory. If they are more than is left, it ends the script.
func (s *Sandbox) Allocate(bytes int) {
	s.budget.memory -= int64(bytes)
	if s.budget.memory < 0 {
		s.budget.exceed(tooMuchMemory)
	}
}

// MemoryLeft returns how many bytes the script may still allocate.
func (s *Sandbox) MemoryLeft() int { return int(s.budget.memory) }

// weigh charges for comparing or hashing a value.
func (s *Sandbox) weigh(v lua.LValue) {
	if text, ok := v.(lua.LString); ok {
		s.Handle(len(text))
	}
}

// NewString returns a copy of text for the script.
func (s *Sandbox) NewString(text []byte) lua.LValue {
	s.Allocate(stringBytes + len(text))
	return lua.LString(text)
}

// substring returns a part of a string that is paid for.
func (s *Sandbox) substring(text string) lua.LValue {
	s.Allocate(stringBytes)
	return lua.LString(text)
}

// A builder makes a string, and charges for each part before it takes the memory.
type builder struct {
	s    *Sandbox
	text []byte
}

func (b *builder) add(text string) {
	b.s.Allocate(len(text))
	b.text = append(b.text, text...)
}

func (b *builder) addByte(c byte) {
	b.s.Allocate(1)
	b.text = append(b.text, c)
}

func (b *builder) pad(c byte, n int) {
	if n > 0 {
		b.s.Allocate(n)
		b.text = append(b.text, slices.Repeat([]byte{c}, n)...)
	}
}

func (b *builder) value() lua.LValue { return b.s.substring(string(b.text)) }
