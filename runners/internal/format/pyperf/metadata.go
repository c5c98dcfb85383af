package pyperf

import (
	"cmp"

	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/row"
)

// metadata belongs to a run. pyperf moves what all runs share up to their
// benchmark, and what all benchmarks share up to the file.
type metadata struct {
	Name       string `json:"name"`
	Unit       string `json:"unit"`
	Date       string `json:"date"`
	Platform   string `json:"platform"`
	CPU        string `json:"cpu_model_name"`
	Version    string `json:"perf_version"`
	Loops      int64  `json:"loops"`
	InnerLoops int64  `json:"inner_loops"`
	// MaxRSS is the worker's, and CommandMaxRSS that of what "pyperf command" ran.
	MaxRSS        jsonstream.Number `json:"mem_max_rss"`
	CommandMaxRSS jsonstream.Number `json:"command_max_rss"`
	info
}

type info struct {
	Description    string   `json:"description,omitzero"`
	Statement      string   `json:"timeit_stmt,omitzero"`
	Command        string   `json:"command,omitzero"`
	Python         string   `json:"python_version,omitzero"`
	Implementation string   `json:"python_implementation,omitzero"`
	Tags           []string `json:"tags,omitempty"`
}

// over fills in what m lacks from the level above.
func (m metadata) over(base metadata) metadata {
	if m.Tags == nil {
		m.Tags = base.Tags
	}
	return metadata{
		Name: cmp.Or(m.Name, base.Name), Unit: cmp.Or(m.Unit, base.Unit), Date: cmp.Or(m.Date, base.Date),
		Platform: cmp.Or(m.Platform, base.Platform), CPU: cmp.Or(m.CPU, base.CPU), Version: cmp.Or(m.Version, base.Version),
		Loops: cmp.Or(m.Loops, base.Loops), InnerLoops: cmp.Or(m.InnerLoops, base.InnerLoops),
		MaxRSS: cmp.Or(m.MaxRSS, base.MaxRSS), CommandMaxRSS: cmp.Or(m.CommandMaxRSS, base.CommandMaxRSS),
		info: info{
			Description: cmp.Or(m.Description, base.Description), Statement: cmp.Or(m.Statement, base.Statement),
			Command: cmp.Or(m.Command, base.Command), Python: cmp.Or(m.Python, base.Python),
			Implementation: cmp.Or(m.Implementation, base.Implementation), Tags: m.Tags,
		},
	}
}

const maxTags = 32

// clipped bounds what the file's metadata adds to each benchmark.
func (i info) clipped() info {
	var tags []string
	for _, tag := range i.Tags[:min(len(i.Tags), maxTags)] {
		tags = append(tags, row.Clip(tag))
	}
	return info{row.Clip(i.Description), row.Clip(i.Statement), row.Clip(i.Command), row.Clip(i.Python), row.Clip(i.Implementation), tags}
}
