package series

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/corrections"
)

// policy says which facts make a series.
type policy struct {
	name string
	// custom says that there are rules besides the default ones.
	custom bool
	rules  []rule // longest pointer first
}

type rule struct {
	pointer string
	role    events.Role
	keep    *regexp.Regexp
}

func newPolicy(declared corrections.Correction) policy {
	p := policy{name: declared.Policy, custom: len(declared.Rules) > 0}
	for _, given := range events.WithDefaultRules(declared.Rules) {
		r := rule{pointer: given.Pointer, role: given.Role}
		if given.Keep != "" {
			r.keep, _ = regexp.Compile(given.Keep) // the event's own rules checked it
		}
		p.rules = append(p.rules, r)
	}
	p.rules = append(p.rules, rule{role: events.Match})
	slices.SortStableFunc(p.rules, func(a, b rule) int { return cmp.Compare(len(b.pointer), len(a.pointer)) })
	return p
}

func (p *policy) ruleFor(pointer string) *rule {
	return &p.rules[slices.IndexFunc(p.rules, func(r rule) bool { return strings.HasPrefix(pointer+"/", r.pointer+"/") })]
}

// splits reports whether the policy may tell results of one stored series apart.
func (p *policy) splits() bool {
	return slices.ContainsFunc(p.rules, func(r rule) bool { return r.role != events.Ignore && r.pointer != "" })
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// identity returns canonical facts without what the policy ignores.
func (p *policy) identity(facts string) string {
	return string(canonicalize(p.apply("", jsontext.Value(facts))))
}

// apply returns what is left of a value, or nil. An object that loses all its
// members goes too, so that it equals one that never had them.
func (p *policy) apply(pointer string, value jsontext.Value) jsontext.Value {
	own := p.ruleFor(pointer)
	deeper := slices.ContainsFunc(p.rules, func(r rule) bool { return strings.HasPrefix(r.pointer, pointer+"/") })
	kind := value.Kind()
	switch {
	case (deeper || own.role == events.Normalize) && kind == '{':
		kept := map[string]jsontext.Value{}
		for name, member := range membersOf(value) {
			member = p.apply(pointer+"/"+pointerEscapes.Replace(name), member)
			if member != nil {
				kept[name] = member
			}
		}
		if len(kept) == 0 {
			return nil
		}
		value, _ = json.Marshal(kept) // parts of valid JSON
	case (deeper || own.role == events.Normalize) && kind == '[':
		var items []jsontext.Value
		_ = json.Unmarshal(value, &items)
		for i, item := range items {
			items[i] = p.apply(pointer+"/"+strconv.Itoa(i), item)
		}
		items = slices.DeleteFunc(items, func(item jsontext.Value) bool { return item == nil })
		if len(items) == 0 {
			return nil
		}
		value, _ = json.Marshal(items)
	case own.role == events.Ignore:
		return nil
	case own.role == events.Normalize:
		value, _ = jsontext.AppendQuote(nil, own.normalize(events.Member{JSON: string(value)}.Text()))
	}
	return value
}

// normalize keeps a value whole if the rule's expression does not match it.
func (r *rule) normalize(text string) string {
	if r.keep != nil {
		if match := r.keep.FindStringSubmatch(text); match != nil {
			text = match[min(1, len(match)-1)]
		}
	}
	return strings.ToLower(strings.Join(strings.Fields(text), " "))
}

// membersOf returns an object's members, and nil for any other value.
func membersOf(value jsontext.Value) (members map[string]jsontext.Value) {
	if value.Kind() != '{' || json.Unmarshal(value, &members) != nil {
		return nil
	}
	return members
}

func canonicalize(value jsontext.Value) jsontext.Value {
	if value.Canonicalize(jsontext.CanonicalizeRawInts(false)) != nil {
		return nil
	}
	return value
}
