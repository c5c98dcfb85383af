package wire

import (
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/proof"
	"github.com/benchledger/benchledger/projections/analysis/policy"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/series"
)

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
		Parsed("since_root", &c.Root, func(s string) (d events.Digest, err error) {
			err = d.UnmarshalText([]byte(s))
			return d, err
		}, events.Digest.String, "That checkpoint's root, in hex"),
	}
}
