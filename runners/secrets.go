package runners

import (
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/child"
	"github.com/benchledger/benchledger/runners/internal/object"
)

// HarnessEnv returns the environment for a harness: this process's, without benchledger's credentials.
func HarnessEnv() []string { return child.WithoutCredentials(os.Environ()) }

// safeResults takes the secrets out of the URLs in a harness's results. They come with the commands
// that name benchmarks, with parameters and with the messages of failures.
func safeResults(results iter.Seq2[int, events.Result]) iter.Seq2[int, events.Result] {
	return func(yield func(int, events.Result) bool) {
		safe, uses := map[events.Workload]events.Workload{}, map[events.Workload]int{}
		for line, r := range results {
			if w := r.Workload; strings.Contains(w.Name, "://") || strings.Contains(w.Parameters.String(), "://") {
				if _, known := safe[w]; !known {
					shown := safeWorkload(w)
					uses[shown]++
					if n := uses[shown]; n > 1 { // only their logins told them apart
						shown.Name += fmt.Sprint("#", n)
					}
					safe[w] = shown
				}
				r.Workload = safe[w]
			}
			r.Trace.Info = safeObject(r.Trace.Info, events.SafeText)
			if !yield(line, r) {
				return
			}
		}
	}
}

func safeWorkload(w events.Workload) events.Workload {
	name := events.Untoken(w.Name)
	if safe := events.SafeName(name); safe != name {
		w.Name = events.Token(safe)
	}
	w.Parameters = safeObject(w.Parameters, events.SafeName)
	return w
}

func safeObject(o events.Object, safe func(string) string) events.Object {
	if !strings.Contains(o.String(), "://") {
		return o
	}
	return object.MapStrings(o, safe)
}

// secureContext takes the logins out of the URLs in the context of a benchx document.
func secureContext(c *events.Context) {
	c.Source.URI = events.SafeSource(c.Source.URI)
	if c.Benchmark != nil {
		c.Benchmark = new(*c.Benchmark)
		c.Benchmark.Source.URI = events.SafeSource(c.Benchmark.Source.URI)
	}
	c.Subject.Components = slices.Clone(c.Subject.Components)
	for i, component := range c.Subject.Components {
		c.Subject.Components[i].Source = events.SafeSource(component.Source)
	}
	p := &c.Provenance
	p.CIURI, p.SourcePayloadURI = events.SafeName(p.CIURI), events.SafeName(p.SourcePayloadURI)
	for _, o := range []*events.Object{&c.Subject.Configuration, &c.Protocol, &c.Environment.Identity, &c.Environment.System, &c.ResourceSelection, &p.Labels} {
		*o = safeObject(*o, events.SafeName)
	}
}

// safeDocument is [secureContext] for the rest of the document.
func safeDocument(r events.Result) events.Result {
	r.Workload, r.Procedure, r.Trace.Info = safeWorkload(r.Workload), safeObject(r.Procedure, events.SafeName), safeObject(r.Trace.Info, events.SafeName)
	r.Trace.Artifacts = slices.Clone(r.Trace.Artifacts)
	for i, artifact := range r.Trace.Artifacts {
		r.Trace.Artifacts[i].URI = events.SafeName(artifact.URI)
	}
	return r
}
