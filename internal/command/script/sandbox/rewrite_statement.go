package sandbox

import (
	"slices"
	"strconv"

	"github.com/yuin/gopher-lua/ast"
)

func (r *rewriter) block(block []ast.Stmt) (rewritten []ast.Stmt) {
	for _, stmt := range block {
		// Only "local function" has a last line. Its name is in scope in its body.
		if local, ok := stmt.(*ast.LocalAssignStmt); ok && local.LastLine() != 0 {
			rewritten = append(rewritten, at(stmt, &ast.LocalAssignStmt{Names: local.Names}))
			stmt = at(stmt, &ast.AssignStmt{Lhs: []ast.Expr{identifier(stmt, local.Names[0])}, Rhs: local.Exprs})
		}
		rewritten = append(rewritten, r.statement(stmt))
	}
	return rewritten
}

func (r *rewriter) statement(stmt ast.Stmt) ast.Stmt {
	if !r.enter(stmt) {
		return stmt
	}
	defer r.leave()
	switch s := stmt.(type) {
	case *ast.AssignStmt:
		return r.assignment(s)
	case *ast.FuncDefStmt:
		return r.assignment(functionAssignment(s))
	case *ast.LocalAssignStmt:
		r.expressions(s.Exprs)
	case *ast.FuncCallStmt:
		s.Expr = r.expression(s.Expr)
	case *ast.DoBlockStmt:
		s.Stmts = r.block(s.Stmts)
	case *ast.WhileStmt:
		s.Condition, s.Stmts = r.expression(s.Condition), r.block(s.Stmts)
	case *ast.RepeatStmt:
		s.Condition, s.Stmts = r.expression(s.Condition), r.block(s.Stmts)
	case *ast.IfStmt:
		s.Condition, s.Then, s.Else = r.expression(s.Condition), r.block(s.Then), r.block(s.Else)
	case *ast.NumberForStmt:
		s.Init, s.Limit, s.Step, s.Stmts = r.bound(s.Init), r.bound(s.Limit), r.bound(s.Step), r.block(s.Stmts)
	case *ast.GenericForStmt:
		// The compiler fills in missing values only after a call.
		s.Exprs, s.Stmts = []ast.Expr{callOperator(s, operatorPass, r.expressions(s.Exprs)...)}, r.block(s.Stmts)
	case *ast.ReturnStmt:
		r.expressions(s.Exprs)
		// Unless this is a tail call, the VM copies all of a call's results.
		if last := len(s.Exprs) - 1; last > 0 && isCall(s.Exprs[last]) {
			s.Exprs[last] = callOperator(s, operatorPass, s.Exprs[last])
		}
	case *ast.GotoStmt, *ast.LabelStmt:
		r.fail(s, "Lua 5.1 has no goto")
	}
	return stmt
}

func (r *rewriter) bound(expr ast.Expr) ast.Expr {
	if expr == nil {
		return nil
	}
	if _, ok := expr.(*ast.NumberExpr); ok {
		return r.expression(expr)
	}
	return callOperator(expr, operatorBound, r.expression(expr))
}

func functionAssignment(s *ast.FuncDefStmt) *ast.AssignStmt {
	target := s.Name.Func
	if target == nil {
		target = at(s, &ast.AttrGetExpr{Object: s.Name.Receiver, Key: at(s, &ast.StringExpr{Value: s.Name.Method})})
		s.Func.ParList.Names = slices.Insert(s.Func.ParList.Names, 0, "self")
	}
	return at(s, &ast.AssignStmt{Lhs: []ast.Expr{target}, Rhs: []ast.Expr{s.Func}})
}

// assignment puts the values of a multiple assignment into variables first. The
// compiler would assign each at once, so that "a, b = b, a" would lose one.
func (r *rewriter) assignment(s *ast.AssignStmt) ast.Stmt {
	r.expressions(s.Lhs)
	r.expressions(s.Rhs)
	for _, target := range s.Lhs {
		if isCall(target) {
			r.fail(s, "syntax error")
		}
	}
	if len(s.Lhs) == 1 && len(s.Rhs) == 1 {
		// A call in brackets would be compiled into the registers of a parameter.
		if call, ok := s.Rhs[0].(*ast.FuncCallExpr); ok {
			call.AdjustRet = false
		}
		return s
	}
	values := at(s, &ast.LocalAssignStmt{})
	variable := func() ast.Expr {
		values.Names = append(values.Names, "("+strconv.Itoa(len(values.Names))+")")
		return identifier(s, values.Names[len(values.Names)-1])
	}
	for _, target := range s.Lhs {
		if field, ok := target.(*ast.AttrGetExpr); ok {
			values.Exprs = append(values.Exprs, field.Object, field.Key)
			field.Object, field.Key = variable(), variable()
		}
	}
	values.Exprs = append(values.Exprs, s.Rhs...)
	var block []ast.Stmt
	for _, target := range s.Lhs {
		block = append(block, at(s, &ast.AssignStmt{Lhs: []ast.Expr{target}, Rhs: []ast.Expr{variable()}}))
	}
	block = append(block, values)
	slices.Reverse(block) // Lua assigns from the right.
	return at(s, &ast.DoBlockStmt{Stmts: block})
}
