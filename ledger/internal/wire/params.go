package wire

import (
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/proof"
	"github.com/benchledger/benchledger/projections/analysis/policy"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/feed"
	"github.com/benchledger/benchledger/projections/series"
)

// Param ties a query parameter to a variable, for the client to send and the server to set.
type Param struct {
	Name, Help string
	// Type is its JSON Schema type. Only an "array" may be repeated.
	Type string
	set  func(string) error
	get  func() []string
}

// Params are all that a route takes.
type Params []Param

// Encode returns the parameters whose variables are not zero.
func (ps Params) Encode() string {
	values := url.Values{}
	for _, p := range ps {
		values[p.Name] = p.get()
	}
	return values.Encode()
}

// Decode sets the variables. A misspelt filter is refused, since it would silently match everything.
// An empty value counts as none, which is what a dashboard sends for a blank field.
func (ps Params) Decode(query string) error {
	values, err := url.ParseQuery(query)
	if err != nil {
		return Problemf(Invalid, "the query is malformed: %v", err)
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		i := slices.IndexFunc(ps, func(p Param) bool { return p.Name == name })
		if i < 0 {
			return Problemf(Invalid, "%.60q is not a parameter of this route, which takes %s", name, ps.names())
		}
		if len(values[name]) > 1 && ps[i].Type != "array" {
			return Problemf(Invalid, "%s is given twice", name)
		}
		for _, value := range slices.DeleteFunc(values[name], func(v string) bool { return v == "" }) {
			if err := ps[i].set(value); err != nil {
				return Problemf(Invalid, "%s: %v", name, err)
			}
		}
	}
	return nil
}

func (ps Params) names() string {
	if len(ps) == 0 {
		return "none"
	}
	var names []string
	for _, p := range ps {
		names = append(names, p.Name)
	}
	return strings.Join(names, ", ")
}

// parsed is a parameter with a syntax of its own.
func parsed[T comparable](name string, v *T, parse func(string) (T, error), format func(T) string, help string) Param {
	return Param{name, help, "string", func(s string) (err error) { *v, err = parse(s); return err }, func() []string {
		if *v == *new(T) {
			return nil
		}
		return []string{format(*v)}
	}}
}

func (p Param) as(kind string) Param {
	p.Type = kind
	return p
}

// Text is a string.
func Text[T ~string](name string, v *T, help string) Param {
	return parsed(name, v, func(s string) (T, error) { return T(s), nil }, func(t T) string { return string(t) }, help)
}

// Count is a whole number.
func Count[T int | uint64](name string, v *T, help string) Param {
	return parsed(name, v, func(s string) (T, error) {
		n, err := strconv.ParseUint(s, 10, 64)
		if err != nil || T(n) < 0 {
			return 0, fmt.Errorf("%.40q is not a whole number", s)
		}
		return T(n), nil
	}, func(n T) string { return strconv.FormatUint(uint64(max(n, 0)), 10) }, help).as("integer")
}

// Ratio is a number that is not negative. It is sent even if it is zero, as its default need not be.
func Ratio(name string, v *float64, help string) Param {
	return Param{name, help, "number", func(s string) (err error) {
		*v, err = strconv.ParseFloat(s, 64)
		if err != nil || !(*v >= 0) || math.IsInf(*v, 0) {
			return fmt.Errorf("%.40q is not a ratio such as 0.05", s)
		}
		return nil
	}, func() []string { return []string{strconv.FormatFloat(*v, 'g', -1, 64)} }}
}

// Flag is true or false.
func Flag(name string, v *bool, help string) Param {
	p := parsed(name, v, func(s string) (bool, error) {
		if b, err := strconv.ParseBool(s); err == nil {
			return b, nil
		}
		return false, fmt.Errorf("%.40q is neither true nor false", s)
	}, strconv.FormatBool, help)
	return p.as("boolean")
}

// Words is a list with spaces between its items.
func Words(name string, v *[]string, help string) Param {
	return Param{name, help, "string", func(s string) error { *v = strings.Fields(s); return nil }, func() []string {
		if len(*v) == 0 {
			return nil
		}
		return []string{strings.Join(*v, " ")}
	}}
}

// Pairs is KEY=VALUE, repeated.
func Pairs(name string, v *map[string]string, help string) Param {
	return Param{name, help, "array", func(s string) error {
		key, value, ok := strings.Cut(s, "=")
		if !ok || key == "" {
			return fmt.Errorf("%.60q is not KEY=VALUE", s)
		}
		if earlier, twice := (*v)[key]; twice && earlier != value {
			return fmt.Errorf("%.60q is given twice", key)
		}
		if *v == nil {
			*v = map[string]string{}
		}
		(*v)[key] = value
		return nil
	}, func() (pairs []string) {
		for _, key := range slices.Sorted(maps.Keys(*v)) {
			pairs = append(pairs, key+"="+(*v)[key])
		}
		return pairs
	}}
}

// Object is a JSON object, or a word that short makes one of.
func Object[T any](name string, v **T, short func(string) T, help string) Param {
	return parsed(name, v, func(s string) (*T, error) {
		if !strings.HasPrefix(s, "{") {
			return new(short(s)), nil
		}
		var object T
		return &object, Strict([]byte(s), &object)
	}, func(object *T) string {
		text, _ := Marshal(object) // the server refuses what is left of one that fails
		return string(text)
	}, help)
}

// The parameters that several routes share.

// Selector picks series. prefix goes before each name.
func Selector(prefix string, s *series.Selector) Params {
	return Params{
		Text(prefix+"pattern", &s.Pattern, "A benchmark's name, part of one, a glob, or the start of a series' fingerprint"),
		Text(prefix+"quantity", &s.Quantity, "Only this quantity, such as wall-time"),
		Text(prefix+"suite", &s.Suite, "Only this suite"),
		Text(prefix+"machine", &s.Machine, "Only this machine"),
	}
}

// Method says how to compare.
func Method(o *comparator.Options) Params {
	return Params{
		Text("method", &o.Method, "The method's name"),
		Text("estimator", &o.Estimator, "typical, median, mean or min"),
		Pairs("set", &o.Set, "KEY=VALUE in the method's configuration"),
		Object("policy", &o.Policy, func(preset string) policy.Policy { return policy.Policy{Preset: policy.Preset(preset)} },
			"The preset default, permissive or fail-closed, or a whole policy as JSON"),
	}
}

// Comparison is all of a comparison's options.
func Comparison(o *comparator.Options) Params {
	return slices.Concat(Method(o), Selector("", &o.Only), Params{
		Object("base", &o.Base, func(revision string) events.Base { return events.Base{Revision: events.Token(revision)} },
			"The revision or branch to judge against, or a base as JSON"),
		Words("base_chain", &o.BaseChain, "The base and its first-parent ancestors, separated by spaces, if the ledger may lack them"),
		Flag("explain", &o.Explain, "List the results that were used and left out"),
		Flag("open", &o.Open, "List the regressions that earlier runs brought"),
	})
}

// Sides is the options of a comparison in run mode.
func Sides(o *comparator.RunOptions) Params {
	return append(Comparison(&o.Options),
		Text("profile", &o.Profile, "What varies between the sides; by default the run's own profile"),
		Text("varying", &o.Varying, "The path, parameter or label that tells the sides apart"),
		Text("baseline", &o.Baseline, "The reference side's value"),
	)
}

// Fixed is a parameter that a client always sends.
func Fixed(name, value string) Param { return Text(name, &value, "") }

// Since is the checkpoint that a log must extend.
func Since(c *proof.Checkpoint) Params {
	return Params{
		Count("since", &c.Events, "Also show that the log extends a checkpoint of this many events"),
		parsed("since_root", &c.Root, func(s string) (d events.Digest, err error) {
			err = d.UnmarshalText([]byte(s))
			return d, err
		}, events.Digest.String, "That checkpoint's root, in hex"),
	}
}

// Watch returns the parameters of a subscription.
func Watch(f *feed.Filter, from **feed.Cursor, noFollow *bool) Params {
	types := Param{"type", "Only this type, or those that start with this word; repeatable", "array", func(s string) error {
		for t := range strings.SplitSeq(s, ",") {
			f.Types = append(f.Types, feed.Type(t))
		}
		return f.Check()
	}, func() (all []string) {
		for _, t := range f.Types {
			all = append(all, string(t))
		}
		return all
	}}
	return Params{
		parsed("from", from, feed.ParseCursor, func(c *feed.Cursor) string { return c.String() },
			`Start after this cursor, or at "start"; by default at the present. The header Last-Event-ID overrides it`),
		Flag("no_follow", noFollow, "End at the present"),
		Text("project", &f.Project, "Only this project"), types, Text("run", &f.Run, "Only this run"),
		Text("spec", &f.Spec, "Only this spec, by its id or its name"), Text("implementation", &f.Implementation, "Only this implementation"),
		Text("machine", &f.Machine, "Only this machine"), Text("suite", &f.Suite, "Only comparisons in this suite"),
		Text("pattern", &f.Pattern, "Only comparisons of the benchmarks whose whole name matches this glob"),
	}
}
