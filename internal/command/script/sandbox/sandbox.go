// Package sandbox runs Lua 5.1 within a budget, with the same result on every machine.
//
// gopher-lua parses, compiles and executes. It has no limits of its own, so all
// that can take more than constant time or memory is done here instead:
//
//   - Tables are a type of this package. The VM reaches them through metamethods.
//   - The other costly operators become calls before a script is compiled.
//   - The libraries are this package's, and charge for what they do.
//
// A log stores scripts and runs them again. So whatever a script can observe is
// part of the stored format: every result, message and charge in this package, and
// the instructions that the pinned version of gopher-lua compiles.
package sandbox

import (
	"math/rand/v2"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

const (
	mostProtectedCalls = 64       // one inside another
	mostFrames         = 1000     // in each protected call
	mostRegisters      = 32 << 10 // in each protected call
	// A Sandbox that has done more work than this may hold large stacks.
	mostWorkForReuse = 100_000
)

// A Func is a function that scripts call. It finds its arguments on the stack,
// pushes its results, and returns how many those are.
type Func func(s *Sandbox) int

// A Sandbox runs one script after another. None can leave anything for the next.
type Sandbox struct {
	// Random is the source of math.random.
	Random rand.PCG

	vm    *lua.LState   // that of the innermost protected call
	vms   []*lua.LState // by the depth of protected calls
	depth int
	entry *lua.LFunction // see enter

	env            *lua.LTable // has the operators' functions, and leads to globals
	globals        *lua.LTable
	globalTable    *Table // _G
	stringLibrary  *Table
	stringMetadata *Table // what getmetatable shows of a string

	// Of the running script.
	budget     budget
	numbering  map[lua.LValue]int // what tostring shows in place of an address
	json       jsonOptions
	failedAt   string
	unreusable bool
}

// New returns a Sandbox with Lua's libraries.
func New() *Sandbox {
	s := &Sandbox{globalTable: &Table{}, numbering: map[lua.LValue]int{}}
	s.budget.reset()
	s.vm = s.addVM()
	s.entry = s.vm.NewFunction(s.enter)
	s.env, s.globals = s.vm.NewTable(), s.vm.NewTable()
	s.installOperators()
	s.installMetamethods()
	s.openBase()
	s.openString()
	s.openTable()
	s.openMath()
	s.openBit()
	s.openJSON()
	s.openStruct()
	s.globalTable.readOnly = true
	return s
}

func (s *Sandbox) addVM() *lua.LState {
	vm := lua.NewState(lua.Options{
		SkipOpenLibs: true, CallStackSize: mostFrames, RegistrySize: 256, RegistryGrowStep: 2048, RegistryMaxSize: mostRegisters,
	})
	if len(s.vms) > 0 {
		vm.G = s.vms[0].G
	}
	vm.SetContext(&s.budget)
	s.vms = append(s.vms, vm)
	return vm
}

// SetGlobal sets a global variable, which scripts cannot do.
func (s *Sandbox) SetGlobal(name string, value lua.LValue) {
	s.globals.RawSetString(name, value)
	s.globalTable.put(lua.LString(name), value)
}

// Fields are the entries of a library. Scripts meet them in the order of their names.
type Fields map[string]lua.LValue

// AddLibrary makes a global table that scripts cannot change.
func (s *Sandbox) AddLibrary(name string, fields Fields) *Table {
	library := readOnlyTable(fields)
	s.SetGlobal(name, library)
	return library
}

// Function returns f as a value for scripts.
func (s *Sandbox) Function(f Func) *lua.LFunction {
	return s.vm.NewFunction(func(vm *lua.LState) int {
		s.Work(callWork + vm.GetTop())
		return f(s)
	})
}

// Start gives the Sandbox a whole budget, for another script.
func (s *Sandbox) Start(seed uint64) {
	s.budget.reset()
	s.Random.Seed(seed, 0)
	s.json = defaultJSONOptions
	clear(s.numbering)
}

// A Failure is an error that a script has not caught.
type Failure struct {
	Value lua.LValue
	Place string // such as "user_script:3", or "" if the budget has run out
}

// Run calls f, which may use the Sandbox as a Func does. It returns what made f fail, or nil.
func (s *Sandbox) Run(f *lua.LFunction) *Failure {
	s.depth, s.failedAt = 0, ""
	if value := s.protect(f, nil, nil); value != nil {
		return &Failure{value, s.failedAt}
	}
	return nil
}

// Execute runs a program from within Run, and returns its first result.
func (s *Sandbox) Execute(p *Program) lua.LValue { return s.call(s.instantiate(p)) }

func (s *Sandbox) instantiate(p *Program) *lua.LFunction {
	return &lua.LFunction{Proto: p.proto, Env: s.env}
}

// Reusable reports whether the Sandbox is as good as a new one.
func (s *Sandbox) Reusable() bool { return !s.unreusable && s.budget.work > mostWork-mostWorkForReuse }

// protect calls f, gives its results to take, and returns nil or the error that it raised.
//
// Each protected call has a VM of its own. On an error, gopher-lua closes all of a
// VM's upvalues, which would part the functions that go on from their variables.
func (s *Sandbox) protect(f lua.LValue, args []lua.LValue, take func(lua.LValue)) (raised lua.LValue) {
	if s.depth == mostProtectedCalls {
		return lua.LString("C stack overflow")
	}
	if s.depth == len(s.vms) {
		s.addVM()
	}
	outer, inner := s.vm, s.vms[s.depth]
	inner.SetTop(0)
	inner.Push(s.entry)
	inner.Push(f)
	for _, arg := range args {
		inner.Push(arg)
	}
	s.vm = inner
	s.depth++
	err := inner.PCall(1+len(args), lua.MultRet, nil)
	s.vm = outer
	s.depth--
	if err != nil {
		failure := err.(*lua.ApiError) //nolint:errorlint // PCall returns no other kind.
		// To raise a string, a full VM lets its stack grow past the limit.
		s.unreusable = s.unreusable || failure.Object.Type() == lua.LTString
		return failure.Object
	}
	for i := 1; take != nil && i <= inner.GetTop(); i++ {
		take(inner.Get(i))
	}
	inner.SetTop(0)
	return nil
}

// enter is the first frame of a protected call.
func (s *Sandbox) enter(vm *lua.LState) int {
	vm.Panic = unwind
	if s.depth == 1 {
		vm.Panic = func(vm *lua.LState) {
			s.failedAt = s.innermostPlace()
			unwind(vm)
		}
	}
	vm.Call(vm.GetTop()-1, lua.MultRet)
	return vm.GetTop()
}

func unwind(vm *lua.LState) { throw(vm.Get(-1)) }

// throw ends the innermost protected call. The error comes with a trace, since
// gopher-lua would otherwise make one, with a line for each tail call ever made.
func throw(value lua.LValue) { panic(&lua.ApiError{Object: value, StackTrace: "none"}) }

// place returns the line that the function at a level of the stack has reached, or "".
func (s *Sandbox) place(level int) string {
	if where := s.vm.Where(level); where != "[G]:" {
		return strings.TrimSuffix(where, ":")
	}
	return ""
}

func (s *Sandbox) innermostPlace() (place string) {
	const mostGoFrames = 8
	for level := 0; place == "" && level < mostGoFrames; level++ {
		place = s.place(level)
	}
	return place
}

// call calls f, and returns its first result.
func (s *Sandbox) call(f lua.LValue, args ...lua.LValue) lua.LValue {
	s.Work(callWork)
	s.vm.Push(f)
	for _, arg := range args {
		s.vm.Push(arg)
	}
	s.vm.Call(len(args), 1)
	result := s.vm.Get(-1)
	s.vm.Pop(1)
	return result
}
