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

	canonical string
}

// Parameter is a free parameter and its scalar type, such as u32.
type Parameter struct{ Name, Type string }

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
	p.list(")", p.value)
	p.expect("->")
	if p.accept("(") {
		p.list(")", p.value)
	} else {
		p.value()
		for p.comma("}", "") && p.token == "%" {
			p.value()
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
			settled = p.typ()
		}
		p.types[name], p.needs[name] = settled, p.uses[first:]
		return
	}
	name := p.declare("", "a parameter's name")
	p.names[name] = true
	p.expect(":")
	scalar := p.typ()
	switch {
	case p.accept("="):
		before := len(p.uses)
		p.formula()
		if len(p.uses) == before {
			p.failAt(offset, "%s is pinned to a number; leave it free, or derive it from other parameters", name)
		}
	case p.accept("("):
		p.list(")", func() { p.use("a parameter's name", false) })
	case scalar == "":
		p.failAt(offset, "the free parameter %s must have a scalar type such as u32", name)
	default:
		p.sig.Free = append(p.sig.Free, Parameter{name, scalar})
	}
	p.needs[name] = p.uses[first:]
}

func (p *signatureParser) value() {
	p.expect("%")
	p.names["%"+p.declare("%", "a name")] = true
	p.expect(":")
	p.typ()
}

func (p *signatureParser) nest() (unnest func()) {
	if p.depth++; p.depth > MaxDepth {
		p.failf("nested more than %d deep", MaxDepth)
	}
	return func() { p.depth-- }
}

// typ reads a type and returns the scalar that it stands for, if any.
func (p *signatureParser) typ() string {
	defer p.nest()()
	switch {
	case scalarBits[p.token] > 0:
		return p.next()
	case p.accept("secret"):
		p.expect("<")
		p.typ()
	case p.accept("tensor"):
		p.expect("<")
		for more := true; more && p.err == nil; more = p.beforeTimes() {
			p.operand("a dimension")
			p.expect("x")
		}
		p.typ()
	default:
		return p.types[p.use("a type", true)]
	}
	p.expect(">")
	return ""
}

// beforeTimes reports whether the token after this one is "x", which makes this a dimension.
func (p *signatureParser) beforeTimes() bool {
	ahead := lexer{src: p.src, start: p.start, token: p.token}
	ahead.next()
	return ahead.token == "x"
}

func (p *signatureParser) operand(what string) {
	if p.atInteger() {
		p.next()
		return
	}
	p.use(what, false)
}

func (p *signatureParser) formula() {
	defer p.nest()()
	for more := true; more; more = p.accept("+") || p.accept("-") || p.accept("*") || p.accept("/") {
		if p.accept("(") {
			p.formula()
			p.expect(")")
		} else {
			p.operand("a number or a parameter")
		}
	}
}

// checkID reports whether id cites this spec: name@version, or kernel/name@version.
func (s *Signature) checkID(id string) error {
	want := s.Name + "@" + s.Version
	if s.Name == "" || id == want || strings.HasSuffix(id, "/"+want) {
		return nil
	}
	return fmt.Errorf("is %q, but the signature declares %s", id, want)
}
