package events

import (
	"regexp"
	"slices"
	"strings"
)

// TypeIdentityDeclared is the type of [IdentityDeclared].
const TypeIdentityDeclared Type = "identity.declared"

func init() { register[IdentityDeclared](1) }

// DefaultIdentity names the identity policy of a project that has declared none.
// Every fact must match but /source, /benchmark and /coordinates/environment/system.
const DefaultIdentity = "benchledger/identity/v1"

// IdentityDeclared sets the policy that decides which results form one series.
// The newest declaration applies, to all of a project's results, old and new.
type IdentityDeclared struct {
	// Name is versioned, such as codec/identity/v2. It always stands for the same rules.
	Name string `json:"name"`
	// Rules are laid over those of [DefaultIdentity]. The longest pointer wins.
	Rules  []IdentityRule `json:"rules"`
	Reason string         `json:"reason"`
}

// IdentityRule gives a role to the facts at and below a JSON Pointer into a [Document].
type IdentityRule struct {
	Pointer string `json:"pointer"`
	Role    Role   `json:"role"`
	// Keep, for [Normalize], is a regular expression. Only its first group, or
	// its whole match if it has none, is compared.
	Keep string `json:"keep,omitzero"`
}

// Role says how a fact bears on identity.
type Role string

// The roles.
const (
	// Match puts results that differ in the fact into different series.
	Match Role = "match"
	// Normalize does too, but sees values as text and overlooks letter case and spacing.
	Normalize Role = "normalize"
	// Ignore only reports the difference.
	Ignore Role = "ignore"
)

// WithDefaultRules returns a policy's rules and the default ones that they do not replace.
func WithDefaultRules(rules []IdentityRule) []IdentityRule {
	all := slices.Clone(rules)
	for _, pointer := range []string{"/source", "/benchmark", "/coordinates/environment/system"} {
		if !slices.ContainsFunc(rules, func(rule IdentityRule) bool { return rule.Pointer == pointer }) {
			all = append(all, IdentityRule{Pointer: pointer, Role: Ignore})
		}
	}
	return all
}

// identityRoots are the facts that a policy can speak of. The project and the
// workload's name always match.
var identityRoots = []string{
	"/source", "/benchmark", "/coordinates/workload/parameters", "/coordinates/workload/dataset", "/coordinates/subject",
	"/coordinates/protocol", "/coordinates/environment", "/coordinates/resource_selection",
}

// Type returns [TypeIdentityDeclared].
func (*IdentityDeclared) Type() Type { return TypeIdentityDeclared }

// Why returns the reason.
func (e *IdentityDeclared) Why() string { return e.Reason }

func (e *IdentityDeclared) check(r *rules) {
	const mostRules = 256
	r.token("name", e.Name)
	if (e.Name == DefaultIdentity) != (len(e.Rules) == 0) {
		r.failf("rules", "must be empty if, and only if, the name is %s", DefaultIdentity)
	}
	if len(e.Rules) > mostRules {
		r.failf("rules", "has more than %d items", mostRules)
	}
	for i, rule := range e.Rules {
		r.within("rules", i, func() {
			rule.check(r)
			if slices.ContainsFunc(e.Rules[:i], func(other IdentityRule) bool { return other.Pointer == rule.Pointer }) {
				r.failf("pointer", "%.200q is given twice", rule.Pointer)
			}
		})
	}
	r.text("reason", e.Reason)
}

func (rule IdentityRule) check(r *rules) {
	r.name("pointer", rule.Pointer)
	inside := func(root string) bool { return strings.HasPrefix(rule.Pointer+"/", root+"/") }
	if !slices.ContainsFunc(identityRoots, inside) || strings.HasSuffix(rule.Pointer, "/") {
		r.failf("pointer", "%.200q must be at or below one of %s", rule.Pointer, strings.Join(identityRoots, ", "))
	}
	oneOf(r, "role", rule.Role, Match, Normalize, Ignore)
	r.optionalName("keep", rule.Keep)
	if _, err := regexp.Compile(rule.Keep); err != nil {
		r.failf("keep", "is not a regular expression: %v", err)
	}
	if rule.Keep != "" && rule.Role != Normalize {
		r.failf("keep", "goes only with the role %s", Normalize)
	}
}
