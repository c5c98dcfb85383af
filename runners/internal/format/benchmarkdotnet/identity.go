package benchmarkdotnet

import (
	"regexp"
	"strings"
)

// identity is the members that tell a report's benchmarks apart.
type identity struct {
	// FullName ends with the arguments, as in "N.T.M(size: 10)". Old versions lack it.
	FullName string
	// DisplayInfo is "Type.Title: job [parameters]", and the only place that names the job.
	DisplayInfo                          string
	Namespace, Type, Method, MethodTitle string
	Parameters                           string
	// Properties is the job of old versions.
	Properties map[string]string
}

// name is the one that github-action-benchmark stores, so that its series continue.
func (id *identity) name() string {
	if id.FullName != "" || id.Method == "" {
		return id.FullName
	}
	return strings.TrimLeft(id.Namespace+"."+id.Type+"."+id.Method, ".")
}

func (id *identity) parameters() map[string]any {
	p := map[string]any{}
	if id.Parameters != "" && !strings.HasSuffix(id.FullName, ")") {
		p["parameters"] = id.Parameters
	}
	if job := id.job(); job != "" && job != "DefaultJob" {
		p["job"] = job
	}
	for name, value := range id.Properties {
		if value != "Host" && value != "Auto" {
			p["job."+name] = value
		}
	}
	return p
}

// generatedID is the id of an unnamed job, which may differ from run to run.
var generatedID = regexp.MustCompile(`^Job-[A-Z]{6}\b`)

func (id *identity) job() string {
	job, found := strings.CutPrefix(id.DisplayInfo, id.Type+"."+id.MethodTitle+": ")
	if !found {
		_, job, _ = strings.Cut(id.DisplayInfo, ": ")
	}
	if id.Parameters != "" {
		job, _, _ = strings.Cut(job, " [")
	}
	return generatedID.ReplaceAllString(job, "Job")
}
