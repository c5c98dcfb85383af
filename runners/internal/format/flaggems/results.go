package flaggems

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/object"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// The values of the parameter "role".
const (
	reference = "reference"
	candidate = "flaggems"
)

var (
	latency   = units.Lookup("ms")
	bandwidth = units.Lookup("GB/s")
	flops     = units.Lookup("TFLOP/s")
)

// group is the rows of one operator and data type.
type group struct {
	operator, dtype, mode, level string
	rows                         []row
}

type row struct {
	CaseID        string            `json:"case_id"`
	Shape         jsontext.Value    `json:"shape_detail"`
	LegacyShape   jsontext.Value    `json:"legacy_shape"`
	LatencyBase   jsonstream.Number `json:"latency_base"`
	Latency       jsonstream.Number `json:"latency"`
	BandwidthBase jsonstream.Number `json:"gbps_base"`
	Bandwidth     jsonstream.Number `json:"gbps"`
	Flops         jsonstream.Number `json:"tflops"`
	remarks

	line int
}

type outcome struct{ result, test, reason string }

// identity is a workload's parameters. The shape is there beside the case's id,
// because an id is only a position in a list of shapes.
type identity struct {
	CaseID string `json:"case_id,omitzero"`
	DType  string `json:"dtype,omitzero"`
	Mode   string `json:"mode,omitzero"`
	Shape  string `json:"shape,omitzero"`
	Test   string `json:"test,omitzero"`
	Role   string `json:"role,omitzero"`
}

func (id identity) workload(operator string) (events.Workload, error) {
	id.DType = strings.TrimPrefix(id.DType, "torch.")
	parameters, err := events.NewObject(id)
	return events.Workload{Name: events.Token(operator), Parameters: parameters}, err
}

type builder struct {
	file   *harness.File
	report *harness.Report
}

// figure is one field of a row.
type figure struct {
	field   string
	written jsonstream.Number
	unit    *units.Unit
	role    string
}

func (r *row) figures() []figure {
	return []figure{
		{"latency_base", r.LatencyBase, latency, reference},
		{"gbps_base", r.BandwidthBase, bandwidth, reference},
		{"latency", r.Latency, latency, candidate},
		{"gbps", r.Bandwidth, bandwidth, candidate},
		{"tflops", r.referenceFlops(), flops, reference},
		{"tflops", r.Flops, flops, candidate},
	}
}

// referenceFlops is the rate at which the reference did the same work, so that
// each quantity has two sides. The file gives it only for FlagGems.
func (r *row) referenceFlops() jsonstream.Number {
	var v [3]float64
	for i, written := range []jsonstream.Number{r.Flops, r.Latency, r.LatencyBase} {
		v[i], _ = strconv.ParseFloat(string(written), 64)
		if !(v[i] > 0) || math.IsInf(v[i], 0) {
			return ""
		}
	}
	return jsonstream.Number(strconv.FormatFloat(v[0]*v[1]/v[2], 'g', -1, 64))
}

// remarks are the fields that are about both roles, and so are no series.
type remarks struct {
	Speedup         jsonstream.Number `json:"speedup,omitzero"`
	ComparedSpeedup jsonstream.Number `json:"compared_speedup,omitzero"`
	Accuracy        jsonstream.Number `json:"accuracy,omitzero"`
	Utilization     jsonstream.Number `json:"utilization,omitzero"`
	Error           string            `json:"error_msg,omitzero"`
}

func (b *builder) addRow(g *group, r *row) error {
	id := identity{CaseID: r.CaseID, DType: g.dtype, Mode: cmp.Or(g.mode, "kernel")}
	for _, shape := range []jsontext.Value{r.LegacyShape, r.Shape} {
		if shape != nil && shape.Kind() != 'n' {
			// A parameter cannot be nested, so it is the JSON as text, in one spelling.
			if err := shape.Canonicalize(jsontext.CanonicalizeRawInts(false)); err != nil {
				return fmt.Errorf("the shape: %w", err)
			}
			id.Shape = string(shape)
		}
	}
	base, err := id.workload(g.operator)
	if err != nil {
		return err
	}
	if base, err = b.report.Fresh(r.line, base); err != nil {
		return err
	}
	for _, fig := range r.figures() {
		// A row without FlagGems' own latency is an error, not an absence.
		if fig.written == "" && fig.field != "latency" {
			continue
		}
		if err := b.addFigure(g, r, base, fig); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) addFigure(g *group, r *row, w events.Workload, fig figure) error {
	value, ok, err := b.file.Number(r.line, fmt.Sprintf("the %s of %.80q", fig.field, g.operator), fig.unit, string(fig.written))
	if err != nil || !ok && fig.unit != latency {
		return err
	}
	if w.Parameters, err = object.With(w.Parameters, map[string]any{"role": fig.role}); err != nil {
		return err
	}
	result, err := b.report.Result(r.line, w, fig.unit)
	if err != nil {
		return err
	}
	if ok {
		result.Add(harness.Estimate(estimator(g.mode), value))
	}
	if g.level != "" {
		if result.Details().Procedure, err = events.NewObject(map[string]string{"level": g.level}); err != nil {
			return err
		}
	}
	if fig.field != "latency" || r.remarks == (remarks{}) {
		return nil
	}
	if r.Error != "" {
		result.Fail("failed")
	}
	result.Details().Info, err = events.NewObject(r.remarks)
	return err
}

func estimator(mode string) string {
	if mode == "" || mode == "kernel" || mode == "cudagraph" {
		return "median"
	}
	return "mean"
}

// addOutcome records a test that failed or was skipped. A failure loses the
// group that it came in, so it cannot be laid on any one case.
func (b *builder) addOutcome(line int, operator string, o outcome) error {
	verdict := strings.ToLower(o.result)
	if verdict == "" || verdict == "passed" {
		return nil
	}
	w, err := identity{Test: o.test, Role: candidate}.workload(operator)
	if err != nil {
		return err
	}
	result, err := b.report.Result(line, w, latency)
	switch {
	case err != nil:
		return err
	case verdict == "skipped":
		result.Skip("skipped")
	case verdict == "failed" || verdict == "error":
		result.Fail("failed")
	default:
		return fmt.Errorf("the result of %.80q is %.40q, not passed, failed or skipped", operator, o.result)
	}
	return explain(result, o.reason)
}

func explain(result *harness.Result, message string) (err error) {
	if message != "" {
		message = strings.ToValidUTF8(message[:min(len(message), 4<<10)], "")
		result.Detail.Info, err = events.NewObject(map[string]string{"message": message})
	}
	return err
}
