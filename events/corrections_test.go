package events

import "testing"

func TestRulesOfCorrections(t *testing.T) {
	checkRules(t, func() *ResultsRetracted { return &ResultsRetracted{someSelection()} }, map[string]func(*ResultsRetracted){
		"series is required":           func(e *ResultsRetracted) { e.Series = nil },
		"series[0].series is required": func(e *ResultsRetracted) { e.Series[0].Series = Digest{} },
		"reason is required":           func(e *ResultsRetracted) { e.Reason = " " },
	})
	checkRules(t, someLinks, map[string]func(*SeriesLinked){
		"links is required":                      func(e *SeriesLinked) { e.Links = nil },
		"links[0].to is the same series as from": func(e *SeriesLinked) { e.Links[0].To = e.Links[0].From },
		"links[0].from.workload is required":     func(e *SeriesLinked) { e.Links[0].From.Workload = "" },
	})
	checkRules(t, someIdentity, map[string]func(*IdentityDeclared){
		"rules must be empty if, and only if":                                      func(e *IdentityDeclared) { e.Name = DefaultIdentity },
		`rules[0].pointer "/coordinates/workload/name" must be at or below`:        func(e *IdentityDeclared) { e.Rules[0].Pointer = "/coordinates/workload/name" },
		`rules[0].pointer "/sources" must be at or below`:                          func(e *IdentityDeclared) { e.Rules[0].Pointer = "/sources" },
		`rules[1].pointer "/coordinates/environment/system/kernel" is given twice`: func(e *IdentityDeclared) { e.Rules = append(e.Rules, e.Rules[0]) },
		"rules[0].keep is not a regular expression":                                func(e *IdentityDeclared) { e.Rules[0].Keep = "(" },
		"rules[0].keep goes only with the role normalize":                          func(e *IdentityDeclared) { e.Rules[0].Role = Ignore },
	})
}

func TestRulesOfAncestry(t *testing.T) {
	valid := func() *AncestryDeclared { return &AncestryDeclared{[]Chain{{[]string{"c2", "c1"}, "c0"}}} }
	checkRules(t, valid, map[string]func(*AncestryDeclared){
		"chains is required":                        func(e *AncestryDeclared) { e.Chains = nil },
		"chains[0].commits is required":             func(e *AncestryDeclared) { e.Chains[0].Commits = nil },
		`chains[1].commits lists "c1" twice`:        func(e *AncestryDeclared) { e.Chains = append(e.Chains, Chain{Commits: []string{"c1"}}) },
		`chains[0].parent "c2" is its own ancestor`: func(e *AncestryDeclared) { e.Chains[0].Parent = "c2" },
	})
}
