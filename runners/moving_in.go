package runners

import (
	"cmp"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
)

// Import is a suite that came from another tracker's history.
type Import struct {
	// Suite is the name that --suite must give to continue it.
	Suite string
	// Tool is the harness, as the tracker calls it. It may be empty.
	Tool  string
	Match Match
}

// Match says how the series of an import meet those of the harness's own output.
type Match int

const (
	// SameSeries means that recording the harness's output continues them.
	SameSeries Match = iota
	// SameNames means that the history lacks parameters, so a link by name must join them.
	SameNames
	// OtherNames means that the tracker may have renamed benchmarks, so each needs a link of its own.
	OtherNames
)

// renamingTools are those whose names github-action-benchmark does not keep as we do.
var renamingTools = []string{"jmh", "benchmarkdotnet", "catch2"}

// noteImport keeps the latest entry's word on each suite.
func (r *recorder) noteImport(suite string, rep *harness.Report) {
	found := Import{Suite: events.Untoken(suite), Tool: cmp.Or(rep.Runner, &events.Runner{}).Name}
	if slices.Contains(renamingTools, found.Tool) {
		found.Match = OtherNames
	}
	for result := range rep.Results() {
		hasPackage := slices.ContainsFunc(result.Workload.Parameters.Members(), func(m events.Member) bool { return m.Name == "pkg" })
		if found.Tool == "go" && !hasPackage {
			found.Match = SameNames
		}
		break
	}
	if i := slices.IndexFunc(r.Imports, func(known Import) bool { return known.Suite == found.Suite }); i >= 0 {
		r.Imports[i] = found
	} else if len(r.Imports) < maxImports {
		r.Imports = append(r.Imports, found)
	}
}

const maxImports = 100
