package events

import (
	"fmt"
	"strings"
)

// Signature declares a kernel's parameters, arguments and results:
//
//	spec poly_mult 1.0.0 "64-bit" {
//	    kernel poly_mult<type T = i64, N: u32, L: u32 = (N + 31) / 32>(
//	        %a: tensor<N x L x T>,
//	    ) -> %c: tensor<N x L x T>
//	}
//
// The spec around the kernel may be left out.
type Signature struct {
	// Name and Version are the spec's, and empty for a bare kernel.
	Name, Version string
	Kernel        string
	// Free lists the parameters that a point assigns, in signature order. Type
	// parameters and derived parameters are not among them.
	Free []Parameter

	derived            []declaration
	arguments, results []declaration
	types              map[string]typeExpr // the type parameters that are settled
	canonical          string
}

// Parameter is a free parameter and its scalar type, such as u32.
type Parameter struct{ Name, Type string }

// declaration is a derived parameter, an argument or a result.
type declaration struct {
	name string
	typ  typeExpr
	// formula is in postfix order, and nil unless a formula gives the value.
	formula []string
}

// typeExpr is a scalar or a type parameter, and the dimensions around it.
type typeExpr struct {
	dims    []string
	element string
}

var scalarBits = map[string]int{
	"i8": 8, "i16": 16, "i32": 32, "i64": 64, "int": 64,
	"u8": 8, "u16": 16, "u32": 32, "u64": 64, "uint": 64,
	"f32": 32, "f64": 64,
}

// Equal reports whether two signatures differ only in layout and comments.
func (s *Signature) Equal(other *Signature) bool { return s.canonical == other.canonical }

// ParseSignature reads a signature. Errors give the line and column within it.
func ParseSignature(text string) (*Signature, error) {
	p := signatureParser{lexer: lexer{src: text}, types: map[string]string{}, names: map[string]bool{}, needs: map[string][]nameUse{}}
	p.sig.types = map[string]typeExpr{}
	p.next()
	switch {
	case p.accept("spec"):
		p.sig.Name = p.label("the spec's name")
		p.sig.Version = p.label("the spec's version")
		if len(p.token) < 2 || p.token[0] != '"' {
			p.expected("a description in double quotes")
		}
		p.next()
		p.expect("{")
		p.kernel()
		p.expect("}")
	case p.token == "kernel":
		p.kernel()
	default:
		p.expected(`"spec" or "kernel"`)
	}
	if p.token != "" {
		p.expected("the end")
	}
	if p.err != nil {
		return nil, p.err
	}
	p.sig.canonical = strings.Join(p.seen, " ")
	return &p.sig, nil
}

type signatureParser struct {
	lexer
	sig   Signature
	types map[string]string // type parameter → the scalar that settles it, or ""
	names map[string]bool   // value parameters, and "%"-prefixed arguments and results
	uses  []nameUse
	needs map[string][]nameUse // what each parameter's declaration uses
	depth int
}

// nameUse is checked after the kernel is read, as a name may come before its declaration.
type nameUse struct {
	name   string
	offset int
	isType bool
}

func (p *signatureParser) kernel() {
	p.expect("kernel")
	p.sig.Kernel = p.ident("the kernel's name")
	if p.accept("<") {
		p.list(">", p.parameter)
	}
	p.expect("(")
	p.list(")", func() { p.sig.arguments = append(p.sig.arguments, p.value()) })
	p.expect("->")
	result := func() { p.sig.results = append(p.sig.results, p.value()) }
	if p.accept("(") {
		p.list(")", result)
	} else {
		result()
		for p.comma("}", "") && p.token == "%" {
			result()
		}
	}
	p.checkUses()
}

func (p *signatureParser) checkUses() {
	for _, use := range p.uses {
		_, isType := p.types[use.name]
		if use.isType && !isType {
			p.failAt(use.offset, "%s is not a known type", use.name)
		} else if !use.isType && !p.names[use.name] {
			p.failAt(use.offset, "%s is not a value parameter", use.name)
		}
	}
	settled := map[string]bool{} // false while a name's needs are being followed
	var follow func(use nameUse)
	follow = func(use nameUse) {
		if done, seen := settled[use.name]; seen {
			if !done {
				p.failAt(use.offset, "%s depends on itself", use.name)
			}
			return
		}
		settled[use.name] = false
		for _, need := range p.needs[use.name] {
			follow(need)
		}
		settled[use.name] = true
	}
	for _, use := range p.uses {
		follow(use)
	}
}

func (p *signatureParser) declare(prefix, what string) string {
	if _, isType := p.types[prefix+p.token]; isType || p.names[prefix+p.token] {
		p.failf("%s%s is declared twice", prefix, p.token)
	}
	return p.ident(what)
}

func (p *signatureParser) use(what string, isType bool) string {
	p.uses = append(p.uses, nameUse{p.token, p.start, isType})
	return p.ident(what)
}

func (p *signatureParser) parameter() {
	first, offset := len(p.uses), p.start
	if p.accept("type") {
		name, settled := p.declare("", "a type parameter's name"), ""
		if p.accept(":") {
			p.ident("a class such as Numeric")
		} else if p.accept("=") {
			p.sig.types[name], settled = p.typ()
		}
		p.types[name], p.needs[name] = settled, p.uses[first:]
		return
	}
	name := p.declare("", "a parameter's name")
	p.names[name] = true
	p.expect(":")
	typ, scalar := p.typ()
	switch {
	case p.accept("="):
		before := len(p.uses)
		p.sig.derived = append(p.sig.derived, declaration{name, typ, p.formula()})
		if len(p.uses) == before {
			p.failAt(offset, "%s is pinned to a number; leave it free, or derive it from other parameters", name)
		}
	case p.accept("("):
		p.list(")", func() { p.use("a parameter's name", false) })
		p.sig.derived = append(p.sig.derived, declaration{name: name, typ: typ})
	case scalar == "":
		p.failAt(offset, "the free parameter %s must have a scalar type such as u32", name)
	default:
		p.sig.Free = append(p.sig.Free, Parameter{name, scalar})
	}
	p.needs[name] = p.uses[first:]
}

func (p *signatureParser) value() (d declaration) {
	p.expect("%")
	d.name = p.declare("%", "a name")
	p.names["%"+d.name] = true
	p.expect(":")
	d.typ, _ = p.typ()
	return d
}

func (p *signatureParser) nest() (unnest func()) {
	p.depth++
	if p.depth > MaxDepth {
		p.failf("nested more than %d deep", MaxDepth)
	}
	return func() { p.depth-- }
}

// typ reads a type, and also returns the plain scalar that it stands for, if any.
func (p *signatureParser) typ() (t typeExpr, scalar string) {
	defer p.nest()()
	var dims []string
	switch {
	case scalarBits[p.token] > 0:
		t.element = p.next()
		return t, t.element
	case p.accept("secret"):
		p.expect("<")
	case p.accept("tensor"):
		p.expect("<")
		for more := true; more && p.err == nil; more = p.beforeTimes() {
			dims = append(dims, p.operand("a dimension"))
			p.expect("x")
		}
	default:
		t.element = p.use("a type", true)
		return t, p.types[t.element]
	}
	t, _ = p.typ()
	p.expect(">")
	return typeExpr{append(dims, t.dims...), t.element}, ""
}

// beforeTimes reports whether the token after this one is "x", which makes this a dimension.
func (p *signatureParser) beforeTimes() bool {
	ahead := lexer{src: p.src, start: p.start, token: p.token}
	ahead.next()
	return ahead.token == "x"
}

func (p *signatureParser) operand(what string) string {
	if p.atInteger() {
		return p.next()
	}
	return p.use(what, false)
}

// formula reads a sum of products, and returns it in postfix order.
func (p *signatureParser) formula() []string {
	defer p.nest()()
	return p.chain("+", "-", func() []string { return p.chain("*", "/", p.factor) })
}

func (p *signatureParser) chain(operator, inverse string, term func() []string) []string {
	postfix := term()
	for p.token == operator || p.token == inverse {
		last := p.next()
		postfix = append(append(postfix, term()...), last)
	}
	return postfix
}

func (p *signatureParser) factor() []string {
	if !p.accept("(") {
		return []string{p.operand("a number or a parameter")}
	}
	defer p.expect(")")
	return p.formula()
}

// checkID reports whether id cites this spec: name@version, or kernel/name@version.
func (s *Signature) checkID(id string) error {
	want := s.Name + "@" + s.Version
	if s.Name == "" || id == want || strings.HasSuffix(id, "/"+want) {
		return nil
	}
	return fmt.Errorf("is %q, but the signature declares %s", id, want)
}
