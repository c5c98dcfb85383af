package paired

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/comparator"
)

// chooseSides settles the profile and the varying coordinate, and gives each result its side.
func (c *comparison) chooseSides(o comparator.RunOptions, recorded events.Pairing) error {
	doc := &c.report.Document
	doc.Profile = cmp.Or(o.Profile, recorded.Profile)
	var known bool
	c.rules, known = rulesByProfile[doc.Profile]
	if !known {
		const choices = "choose single-run, variants, revisions, environments or cross-machine with --profile"
		if doc.Profile == "" {
			return fmt.Errorf("run %s does not say how its sides are compared; %s (%s)", doc.RunKey, choices, c.whatVaries())
		}
		return fmt.Errorf("%.80q is not a profile; %s", doc.Profile, choices)
	}
	path := cmp.Or(o.Varying, recorded.Varying, c.rules.varying)
	if path == "" && c.hasReferenceRole() {
		path, recorded.Varying, recorded.Baseline = roleParameter, roleParameter, referenceRole
	}
	if path == "" {
		return fmt.Errorf("the profile %s needs --varying, the coordinate that tells the sides apart (%s)", doc.Profile, c.whatVaries())
	}
	c.varying = newCoordinate(path, c.rules.within)
	doc.Varying = events.Token(c.varying.path)
	for _, r := range c.measured {
		r.side = c.varying.of(r.doc)
	}
	c.values = distinct(c.counted, func(r *attempt) string { return r.side })
	if o.Baseline == "" && c.varying.path == newCoordinate(recorded.Varying, c.rules.within).path {
		o.Baseline = recorded.Baseline
	}
	if o.Baseline == "" && c.values == nil {
		return fmt.Errorf("no result has %s (%s)", doc.Varying, c.whatVaries())
	}
	if o.Baseline == "" {
		return fmt.Errorf("say with --baseline which value of %s is the reference; the run has %s", doc.Varying, listSome(c.values))
	}
	baseline, err := c.findBaseline(o.Baseline)
	c.sides[0], doc.Baseline, c.report.BaselineName = baseline, jsontext.Value(baseline), c.sideName(baseline)
	doc.Sides.Baseline = declaredBy(c.onSide(baseline))
	if at := slices.Index(c.values, baseline); at >= 0 && len(c.values) == 2 {
		contender := c.values[1-at]
		c.sides[1], doc.Contender, c.report.ContenderName = contender, jsontext.Value(contender), c.sideName(contender)
		doc.Sides.Contender = declaredBy(c.onSide(contender))
	}
	return err
}

// A harness that times a reference beside its subject marks it with this parameter.
const roleParameter, referenceRole = "role", "reference"

func (c *comparison) hasReferenceRole() bool {
	role := newCoordinate(roleParameter, c.rules.within)
	return slices.ContainsFunc(c.measured, func(r *attempt) bool { return role.of(r.doc) == `"`+referenceRole+`"` })
}

func (c *comparison) onSide(value string) []*attempt {
	return resultsWhere(c.counted, func(r *attempt) bool { return r.side == value })
}

// findBaseline returns the value that a user means, as JSON. One that the run
// lacks is no error: it fails two-sides.
func (c *comparison) findBaseline(given string) (string, error) {
	quoted, err := jsontext.AppendQuote(nil, given)
	if err != nil {
		return "", errors.New("the baseline is not valid UTF-8")
	}
	for _, value := range []string{string(quoted), canonicalJSON(given)} {
		if slices.Contains(c.values, value) {
			return value, nil
		}
	}
	meant := distinct(c.counted, func(r *attempt) string {
		switch {
		case c.varying.path == treePath && (strings.HasPrefix(r.doc.Provenance.SubjectTree, given) || strings.HasPrefix(r.doc.Revision.Key, given)),
			c.varying.path == identityPath && c.Machine(r.origin.Setting) == given:
			return r.side
		}
		return ""
	})
	switch len(meant) {
	case 0:
		return string(quoted), nil
	case 1:
		return meant[0], nil
	}
	return "", fmt.Errorf("the baseline %.80q is ambiguous: it fits %s", given, listSome(meant))
}

func (c *comparison) sideName(value string) string {
	at := slices.IndexFunc(c.counted, func(r *attempt) bool { return r.side == value })
	name := events.Member{JSON: value}.Text()
	switch {
	case at < 0:
	case c.varying.path == identityPath:
		return c.Machine(c.counted[at].origin.Setting)
	case c.varying.path == treePath && c.counted[at].origin.Dirty():
		return fmt.Sprintf("tree %.10s (uncommitted changes to %.10s)", name, c.counted[at].doc.Revision.Key)
	case c.varying.path == treePath:
		return fmt.Sprintf("tree %.10s (revision %.10s)", name, c.counted[at].doc.Revision.Key)
	}
	return name
}

// whatVaries names the coordinates that could tell sides apart, for a user who gave none.
func (c *comparison) whatVaries() string {
	values := map[string]map[string]bool{}
	note := func(path, value string) {
		if values[path] == nil {
			values[path] = map[string]bool{}
		}
		values[path][value] = true
	}
	for _, r := range c.counted {
		note(treePath, r.doc.Provenance.SubjectTree)
		note(identityPath, r.doc.Coordinates.Environment.Identity.String())
		for _, m := range r.doc.Coordinates.Workload.Parameters.Members() {
			note(parametersPath+m.Name, m.JSON)
		}
		for _, m := range r.doc.Provenance.Labels.Members() {
			note(labelsPath+m.Name, m.JSON)
		}
	}
	maps.DeleteFunc(values, func(_ string, seen map[string]bool) bool { return len(seen) < 2 })
	if len(values) == 0 {
		return "no parameter, label, tree or machine varies in this run"
	}
	return "the run varies in " + listSome(slices.Sorted(maps.Keys(values)))
}

// listSome keeps a message short however many values there are.
func listSome(values []string) string {
	const most = 6
	var words []string
	for _, value := range values[:min(len(values), most)] {
		words = append(words, fmt.Sprintf("%.200s", value))
	}
	if len(values) > most {
		words = append(words, fmt.Sprintf("and %d more", len(values)-most))
	}
	return cmp.Or(strings.Join(words, ", "), "none")
}
