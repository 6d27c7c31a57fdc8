package sandbox

import (
	"math"
	"strconv"
	"strings"

	"github.com/yuin/gopher-lua/ast"
)

const (
	// shortString is the longest constant that is compared in about constant time.
	shortString = 64
	// mostItems is the longest list that gopher-lua compiles correctly.
	mostItems = 25_000
)

func (r *rewriter) expressions(exprs []ast.Expr) []ast.Expr {
	for i, expr := range exprs {
		exprs[i] = r.expression(expr)
	}
	return exprs
}

func (r *rewriter) expression(expr ast.Expr) ast.Expr {
	if !r.enter(expr) {
		return expr
	}
	defer r.leave()
	switch e := expr.(type) {
	case *ast.IdentExpr:
		r.words[e.Value] = true
	case *ast.StringExpr:
		r.words[e.Value] = true
	case *ast.NumberExpr:
		return r.number(e)
	case *ast.Comma3Expr:
		call := at(e, &ast.FuncCallExpr{Func: identifier(e, operatorPass), Args: []ast.Expr{e}, AdjustRet: e.AdjustRet})
		e.AdjustRet = false
		return call
	case *ast.AttrGetExpr:
		e.Object, e.Key = r.expression(e.Object), r.expression(e.Key)
	case *ast.TableExpr:
		return r.table(e)
	case *ast.FuncCallExpr:
		if e.Func != nil {
			e.Func = r.expression(e.Func)
		} else {
			e.Receiver, r.words[e.Method] = r.expression(e.Receiver), true
		}
		r.expressions(e.Args)
	case *ast.FunctionExpr:
		e.Stmts = r.block(e.Stmts)
		return callOperator(e, operatorClosure, e)
	case *ast.LogicalOpExpr:
		e.Lhs, e.Rhs = r.expression(e.Lhs), r.expression(e.Rhs)
	case *ast.RelationalOpExpr:
		weighed := mayBeLongString(e.Lhs) && mayBeLongString(e.Rhs)
		e.Lhs, e.Rhs = r.expression(e.Lhs), r.expression(e.Rhs)
		if weighed {
			e.Lhs = callOperator(e, operatorWeigh, e.Lhs)
		}
	case *ast.StringConcatOpExpr:
		return r.concatenation(e)
	case *ast.ArithmeticOpExpr:
		e.Lhs, e.Rhs = r.expression(e.Lhs), r.expression(e.Rhs)
		switch e.Operator {
		case "%":
			return callOperator(e, operatorModulo, e.Lhs, e.Rhs)
		case "^":
			return callOperator(e, operatorPower, e.Lhs, e.Rhs)
		}
	case *ast.UnaryMinusOpExpr:
		e.Expr = r.expression(e.Expr)
	case *ast.UnaryNotOpExpr:
		e.Expr = r.expression(e.Expr)
	case *ast.UnaryLenOpExpr:
		e.Expr = r.expression(e.Expr)
	}
	return expr
}

// number spells a number so that the compiler reads it as Lua does: 0010 is not octal.
func (r *rewriter) number(e *ast.NumberExpr) ast.Expr {
	x, ok := parseNumber(e.Value)
	if !ok {
		r.fail(e, "malformed number")
	}
	e.Value = strconv.FormatFloat(x, 'e', -1, 64)
	if math.IsInf(x, 0) {
		e.Value = "inf"
	}
	r.words[e.Value] = true
	return e
}

// isCall reports whether an expression is a call that gives all its results.
func isCall(expr ast.Expr) bool {
	call, ok := expr.(*ast.FuncCallExpr)
	return ok && !call.AdjustRet
}

// single makes an expression give one value, even at the end of a list.
func single(expr ast.Expr) ast.Expr {
	if call, ok := expr.(*ast.FuncCallExpr); ok {
		call.AdjustRet = true
	}
	return expr
}

func mayBeLongString(expr ast.Expr) bool {
	switch e := expr.(type) {
	case *ast.StringExpr:
		return len(e.Value) > shortString
	case *ast.NilExpr, *ast.TrueExpr, *ast.FalseExpr, *ast.NumberExpr, *ast.UnaryLenOpExpr:
		return false
	}
	return true
}

func (r *rewriter) concatenation(e *ast.StringConcatOpExpr) ast.Expr {
	var parts []ast.Expr
	for chain, more := e, true; more; {
		parts = append(parts, chain.Lhs)
		right := chain.Rhs
		chain, more = right.(*ast.StringConcatOpExpr)
		if !more {
			parts = append(parts, right)
		}
	}
	r.expressions(parts)
	single(parts[len(parts)-1])
	return callOperator(e, operatorConcat, parts...)
}

// table turns a constructor into a call of construct.
func (r *rewriter) table(e *ast.TableExpr) ast.Expr {
	if len(e.Fields) == 0 {
		return callOperator(e, operatorTable)
	}
	var shape []byte
	items := at(e, &ast.TableExpr{})
	add := func(item ast.Expr) { items.Fields = append(items.Fields, &ast.Field{Value: item}) }
	for _, field := range e.Fields {
		if field.Key == nil {
			shape = append(shape, 'v')
			add(r.expression(field.Value))
		} else {
			shape = append(shape, 'k')
			add(at(field.Value, r.expression(field.Key)))
			add(single(r.expression(field.Value)))
		}
	}
	// The compiler misplaces a last call that follows a multiple of 50 items.
	if n := len(items.Fields); n > 1 && n%50 == 1 && isCall(items.Fields[n-1].Value) {
		items.Fields[n-1].Value = callOperator(e, operatorPass, items.Fields[n-2].Value, items.Fields[n-1].Value)
		items.Fields = append(items.Fields[:n-2], items.Fields[n-1])
	}
	if len(items.Fields) > mostItems {
		r.fail(e, "a table constructor has too many items")
	}
	return callOperator(e, operatorTable, at(e, &ast.StringExpr{Value: strings.TrimRight(string(shape), "v")}), items)
}
