package sandbox

import (
	"errors"
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
	"github.com/yuin/gopher-lua/parse"
)

const (
	// mostSource bounds the memory of the parser, which takes some hundred bytes for each open bracket.
	mostSource  = 256 << 10
	mostNesting = 1000
	// What compiling costs for each byte of the source.
	sourceWork, sourceBytes = 16, 32
)

// A Program is a compiled script. Any number of Sandboxes may run it at once.
type Program struct {
	proto *lua.FunctionProto
}

// Compile compiles a script, whose errors will show the given name. It takes at
// most about as long as a script may run.
func Compile(name, source string) (*Program, error) {
	return compile(name, source, &rewriter{workLeft: mostWork})
}

func compile(name, source string, r *rewriter) (*Program, error) {
	if len(source) > mostSource {
		return nil, fmt.Errorf("%s: the script is longer than %d bytes", name, mostSource)
	}
	block, err := parse.Parse(strings.NewReader(source), name)
	if err != nil {
		return nil, syntaxError(name, source, err)
	}
	r.words = map[string]bool{}
	block = r.block(block)
	if r.err != nil {
		return nil, fmt.Errorf("%s:%w", name, r.err)
	}
	proto, err := lua.Compile(block, name)
	if err != nil {
		return nil, syntaxError(name, source, err)
	}
	dropArgTables(proto)
	return &Program{proto}, nil
}

func syntaxError(name, source string, err error) error {
	if e, ok := errors.AsType[*parse.Error](err); ok {
		if e.Pos.Line == parse.EOF {
			return fmt.Errorf("%s:%d: %s near '<eof>'", name, 1+strings.Count(source, "\n"), e.Message)
		}
		return fmt.Errorf("%s:%d: %s near '%.40s'", name, e.Pos.Line, e.Message, e.Token)
	}
	if e, ok := errors.AsType[*lua.CompileError](err); ok {
		return fmt.Errorf("%s:%d: %s", name, e.Line, e.Message)
	}
	return fmt.Errorf("%s: %w", name, err)
}

// dropArgTables keeps the VM from making the table arg of Lua 5.0, which would not be a Table.
func dropArgTables(proto *lua.FunctionProto) {
	proto.IsVarArg &^= lua.VarArgNeedsArg
	for _, inner := range proto.FunctionPrototypes {
		dropArgTables(inner)
	}
}

// A rewriter changes a syntax tree so that each instruction of the VM takes constant
// time and memory. It also replaces what gopher-lua would compile wrongly.
type rewriter struct {
	depth    int
	words    map[string]bool // the different names and constants so far
	workLeft int
	err      error
}

func (r *rewriter) fail(node ast.PositionHolder, message string) {
	if r.err == nil {
		r.err = fmt.Errorf("%d: %s", node.Line(), message)
	}
}

// enter reports whether the rewriter may go on into a node. If so, the caller must leave it.
func (r *rewriter) enter(node ast.PositionHolder) bool {
	// For each word the compiler searches those before it, and the blocks around it.
	r.workLeft -= (len(r.words) + r.depth) / 4
	switch {
	case r.depth == mostNesting:
		r.fail(node, "chunk has too many syntax levels")
	case r.workLeft < 0:
		r.fail(node, "the script has too many names and constants")
	}
	if r.err == nil {
		r.depth++
	}
	return r.err == nil
}

func (r *rewriter) leave() { r.depth-- }

// at gives a new node the lines of the one that it stands for.
func at[N ast.PositionHolder](old ast.PositionHolder, node N) N {
	node.SetLine(old.Line())
	node.SetLastLine(old.LastLine())
	return node
}

func identifier(old ast.PositionHolder, name string) ast.Expr {
	return at(old, &ast.IdentExpr{Value: name})
}

func callOperator(old ast.PositionHolder, operator string, args ...ast.Expr) ast.Expr {
	return at(old, &ast.FuncCallExpr{Func: identifier(old, operator), Args: args})
}
