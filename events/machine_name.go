package events

import (
	"maps"
	"slices"
	"strings"
)

// Name describes an environment's identity for people.
func (e Environment) Name() string {
	facts := map[string]string{}
	for _, m := range e.Identity.Members() {
		facts[m.Name] = m.Text()
	}
	if name, ok := facts["name"]; ok && len(facts) == 1 {
		return name
	}
	var words []string
	if os, arch := facts["os"], facts["arch"]; os != "" && arch != "" {
		words = []string{facts["provider"], os + "/" + arch, facts["cpu"]}
		for _, shown := range []string{"provider", "os", "arch", "cpu"} {
			delete(facts, shown)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(facts)) {
		words = append(words, name+"="+facts[name])
	}
	return strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), " ")
}

// Processor returns the processor's model where that is no part of the machine's identity, or "".
func (e Environment) Processor() string {
	for _, m := range e.System.Members() {
		if m.Name == "cpu" {
			return m.Text()
		}
	}
	return ""
}
