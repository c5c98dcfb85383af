package paired

import (
	"cmp"

	"github.com/go-json-experiment/json"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/comparator"
)

// declaredBy takes each declaration from the first of a side's results that has
// it in a shape that the document allows. It returns nil if there is none.
func declaredBy(results []*attempt) *comparator.Declared {
	var d comparator.Declared
	seen := map[[2]events.Object]bool{}
	for _, r := range results {
		info, system := r.doc.Provenance.Info, r.doc.Coordinates.Environment.System
		if seen[[2]events.Object{info, system}] {
			continue
		}
		seen[[2]events.Object{info, system}] = true
		d.HowBuilt = cmp.Or(d.HowBuilt, stringAt(info, "how_built"))
		d.Activation = cmp.Or(d.Activation, stringAt(info, "activation"))
		d.Shell = cmp.Or(d.Shell, events.Token(stringAt(info, "shell")))
		if name := stringAt(info, "target_provider.name"); name != "" {
			d.TargetProvider = cmp.Or(d.TargetProvider, comparator.TargetProvider{Name: name, Version: stringAt(info, "target_provider.version")})
		}
		d.ObservedEnv = cmp.Or(d.ObservedEnv, observedEnv(system))
	}
	if d == (comparator.Declared{}) {
		return nil
	}
	return &d
}

// stringAt returns "" for anything but a string.
func stringAt(o events.Object, path string) (s string) {
	if value, _ := lookUp(o.String(), path); json.Unmarshal([]byte(value), &s) != nil {
		return ""
	}
	return s
}

func observedEnv(system events.Object) events.Object {
	value, _ := lookUp(system.String(), "process.environment")
	variables, err := events.ParseObject([]byte(value))
	if err != nil {
		return events.Object{}
	}
	texts := map[string]string{}
	for _, m := range variables.Members() {
		if m.JSON != "null" { // which stands for a variable that is not set
			texts[m.Name] = m.Text()
		}
	}
	observed, _ := events.NewObject(texts) // absent in the odd case that quoting makes it too long
	return observed
}
