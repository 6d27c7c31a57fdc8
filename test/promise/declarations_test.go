package promise

import (
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// declarations prints what public packages export as Go source with empty bodies.
// The source names no internal package: a type that is exported through an alias
// is declared under the alias's name. So internal code can move and be renamed.
func declarations(packages []*types.Package) (map[string]string, error) {
	names := map[string]types.Object{}
	for _, pkg := range packages {
		for _, object := range objects(pkg) {
			if _, ok := object.(*types.TypeName); ok {
				names[fullName(object)] = object
			}
		}
	}
	for _, pkg := range packages {
		for _, object := range objects(pkg) {
			named := internalTarget(object)
			if named != nil && names[fullName(named.Obj())] == nil {
				names[fullName(named.Obj())] = object
			}
		}
	}
	sources := map[string]string{}
	for _, pkg := range packages {
		p := &printer{pkg: pkg, names: names, imports: map[string]bool{}}
		sources[pkg.Path()] = p.source()
		if p.unnamed != nil {
			return nil, fmt.Errorf("%s exposes internal types that have no public name: %v", pkg.Name(), p.unnamed)
		}
	}
	return sources, nil
}

func objects(pkg *types.Package) (all []types.Object) {
	for _, name := range pkg.Scope().Names() {
		all = append(all, pkg.Scope().Lookup(name))
	}
	return all
}

func fullName(object types.Object) string { return object.Pkg().Path() + "." + object.Name() }

func isInternal(path string) bool { return strings.Contains(path, "/internal/") }

// internalTarget returns the internal type of which object is an exported alias, or nil.
func internalTarget(object types.Object) *types.Named {
	alias, ok := object.(*types.TypeName)
	if !ok || !alias.IsAlias() || !alias.Exported() {
		return nil
	}
	named, ok := types.Unalias(alias.Type()).(*types.Named)
	if !ok || named.Obj().Pkg() == nil || !isInternal(named.Obj().Pkg().Path()) {
		return nil
	}
	return named
}

// A printer prints the declarations of one package.
type printer struct {
	pkg     *types.Package
	names   map[string]types.Object // the public name of each type, by its full name
	queue   []types.Object          // the exported objects, and the unexported types that they mention
	imports map[string]bool
	unnamed []string
	out     strings.Builder
}

func (p *printer) source() string {
	p.queue = slices.DeleteFunc(objects(p.pkg), func(object types.Object) bool { return !object.Exported() })
	for i := 0; i < len(p.queue); i++ {
		p.declare(p.queue[i])
	}
	head := "package " + p.pkg.Name() + "\n\n"
	for _, path := range slices.Sorted(maps.Keys(p.imports)) {
		head += fmt.Sprintf("import %q\n", path)
	}
	return head + p.out.String()
}

func (p *printer) line(format string, words ...any) { fmt.Fprintf(&p.out, format+"\n", words...) }

func (p *printer) declare(object types.Object) {
	switch object := object.(type) {
	case *types.Const:
		kind := " " + p.text(object.Type())
		if strings.HasPrefix(kind, " untyped ") {
			kind = ""
		}
		p.line("const %s%s = %s", object.Name(), kind, object.Val().ExactString())
	case *types.Var:
		p.line("var %s %s", object.Name(), p.text(object.Type()))
	case *types.Func:
		p.line("func %s", p.function(object))
	case *types.TypeName:
		named := internalTarget(object)
		switch {
		case !object.IsAlias():
			p.declareType(object.Name(), object.Type())
		case named != nil && p.names[fullName(named.Obj())] == object:
			p.declareType(object.Name(), named)
		default:
			p.line("type %s = %s", object.Name(), p.text(types.Unalias(object.Type())))
		}
	}
}

func (p *printer) declareType(name string, t types.Type) {
	s, ok := t.Underlying().(*types.Struct)
	if ok {
		p.line("type %s struct {", name)
		p.declareFields(s)
		if token.IsExported(name) && !types.Comparable(s) {
			p.line("\t_ func() // not comparable")
		}
		p.line("}")
	} else {
		p.line("type %s %s", name, p.text(t.Underlying()))
	}
	ofValue := types.NewMethodSet(t)
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if !method.Obj().Exported() {
			continue
		}
		receiver := name
		if ofValue.Lookup(nil, method.Obj().Name()) == nil {
			receiver = "*" + name
		}
		p.line("func (%s) %s", receiver, p.function(method.Obj()))
	}
}

// declareFields includes the fields that an unexported embedded struct promotes.
func (p *printer) declareFields(s *types.Struct) {
	for field := range s.Fields() {
		inner, isStruct := field.Type().Underlying().(*types.Struct)
		switch {
		case field.Exported() && field.Embedded():
			p.line("\t%s", p.text(field.Type()))
		case field.Exported():
			p.line("\t%s %s", field.Name(), p.text(field.Type()))
		case field.Embedded() && isStruct:
			p.declareFields(inner)
		}
	}
}

func (p *printer) function(f types.Object) string {
	return f.Name() + strings.TrimPrefix(p.text(f.Type()), "func") + " {}"
}

var markedName = regexp.MustCompile(`«(.*?) (\w+)»\.(\w+)`)

// text prints a type with public names. go/types lets us choose only how a
// package is printed, so each package is marked first and replaced afterwards.
func (p *printer) text(t types.Type) string {
	marked := types.TypeString(t, func(pkg *types.Package) string { return "«" + pkg.Path() + " " + pkg.Name() + "»" })
	return markedName.ReplaceAllStringFunc(marked, func(match string) string {
		parts := markedName.FindStringSubmatch(match)
		path, qualifier, name := parts[1], parts[2], parts[3]
		public := p.names[path+"."+name]
		switch {
		case public == nil && isInternal(path):
			p.unnamed = append(p.unnamed, qualifier+"."+name)
		case public != nil && public.Pkg() == p.pkg:
			if !slices.Contains(p.queue, public) {
				p.queue = append(p.queue, public)
			}
			return public.Name()
		case public != nil:
			path, qualifier, name = public.Pkg().Path(), public.Pkg().Name(), public.Name()
		}
		p.imports[path] = true
		return qualifier + "." + name
	})
}
