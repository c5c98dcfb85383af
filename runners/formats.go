package runners

import (
	"fmt"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/runners/internal/format/asv"
	"github.com/benchledger/benchledger/runners/internal/format/benchmarkdotnet"
	"github.com/benchledger/benchledger/runners/internal/format/benchmarkjs"
	"github.com/benchledger/benchledger/runners/internal/format/benchx"
	"github.com/benchledger/benchledger/runners/internal/format/bmf"
	"github.com/benchledger/benchledger/runners/internal/format/cargo"
	"github.com/benchledger/benchledger/runners/internal/format/catch2"
	"github.com/benchledger/benchledger/runners/internal/format/criterion"
	"github.com/benchledger/benchledger/runners/internal/format/csv"
	"github.com/benchledger/benchledger/runners/internal/format/divan"
	"github.com/benchledger/benchledger/runners/internal/format/flaggems"
	"github.com/benchledger/benchledger/runners/internal/format/flyology"
	"github.com/benchledger/benchledger/runners/internal/format/gab"
	"github.com/benchledger/benchledger/runners/internal/format/gbench"
	"github.com/benchledger/benchledger/runners/internal/format/gotest"
	"github.com/benchledger/benchledger/runners/internal/format/gungraun"
	"github.com/benchledger/benchledger/runners/internal/format/hebench"
	"github.com/benchledger/benchledger/runners/internal/format/hyperfine"
	"github.com/benchledger/benchledger/runners/internal/format/jmh"
	"github.com/benchledger/benchledger/runners/internal/format/julia"
	"github.com/benchledger/benchledger/runners/internal/format/k6"
	"github.com/benchledger/benchledger/runners/internal/format/mitata"
	"github.com/benchledger/benchledger/runners/internal/format/nvbench"
	"github.com/benchledger/benchledger/runners/internal/format/pyperf"
	"github.com/benchledger/benchledger/runners/internal/format/pytestbenchmark"
	"github.com/benchledger/benchledger/runners/internal/format/vitest"
	"github.com/benchledger/benchledger/runners/internal/harness"
)

// formats lists every format in the order of detection: the surest signs first.
var formats = []*harness.Format{
	&flyology.Format,
	&benchx.Format,
	&jmh.Format,
	&criterion.Folder,
	&julia.Format,
	&k6.Format,
	&nvbench.Format,
	&vitest.Format,
	&mitata.Format,
	&benchmarkdotnet.Format,
	&bmf.Format,
	&hebench.Format,
	&flaggems.Format,
	&gbench.Format,
	&hyperfine.Format,
	&pytestbenchmark.Format,
	&pyperf.Format,
	&asv.Format,
	&gab.Format,
	&catch2.Format,
	&csv.Format,
	&criterion.Format,
	&divan.Format,
	&gungraun.Format,
	&jmh.Text,
	&jmh.CSV,
	&gbench.Console,
	&gotest.Format,
	&cargo.Format,
	&benchmarkjs.Format,
}

// Formats returns the names of the formats, sorted.
func Formats() []string {
	names := make([]string, len(formats))
	for i, format := range formats {
		names[i] = format.Name
	}
	slices.Sort(names)
	return names
}

// findFormat returns nil for the empty name, which asks for detection.
func findFormat(name string) (*harness.Format, error) {
	for _, format := range formats {
		if strings.EqualFold(format.Name, name) {
			return format, nil
		}
	}
	if name != "" {
		return nil, fmt.Errorf("%.40q is not a format; give one of %s", name, strings.Join(Formats(), ", "))
	}
	return nil, nil
}
