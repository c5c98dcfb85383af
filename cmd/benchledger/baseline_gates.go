package main

import (
	"bufio"
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/projections/baselines"
)

// Gates for programs, field for field as Flyology_Bench writes them.

// gateField is a value as both JSON and CSV spell it. An empty literal is null.
type gateField struct {
	name, value string
	quoted      bool
}

func textField[T ~string](name string, value T) gateField {
	return gateField{name, string(value), true}
}

func literalField(name, value string) gateField { return gateField{name: name, value: value} }

func realField(name string, v float64) gateField {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return gateField{name: name}
	}
	return literalField(name, render.Decimal(v, 9))
}

func (r *gateReport) fields(g *baselines.Gate) []gateField {
	name := func(s *baselines.Series) string {
		if s == nil {
			return ""
		}
		return s.Name
	}
	speedup := baselines.Estimate{Value: math.NaN(), Low: math.NaN(), High: math.NaN()}
	change := speedup
	if s := g.Statistics; s != nil {
		speedup, change = s.Speedup, s.Change
	}
	return []gateField{
		textField("type", "baseline_gate"), literalField("schema_version", "2"),
		textField("baseline_path", r.path), textField("baseline_name", name(g.Baseline)), textField("current_name", name(g.Current)),
		textField("status", g.Status), literalField("rejected", strconv.FormatBool(g.Rejected)),
		literalField("compatible", strconv.FormatBool(g.Compatible)), textField("compatibility_issue", g.Issue),
		textField("bootstrap_method", baselines.Method), realField("confidence_level_percent", r.options.Confidence),
		literalField("bootstrap_resamples", strconv.Itoa(r.options.Resamples)), literalField("random_seed", strconv.FormatInt(r.options.Seed, 10)),
		realField("speedup", speedup.Value), realField("speedup_ci_low", speedup.Low), realField("speedup_ci_high", speedup.High),
		realField("time_change_percent", change.Value), realField("time_change_ci_low", change.Low), realField("time_change_ci_high", change.High),
		realField("practical_threshold_percent", r.options.Threshold), textField("reason", g.Reason),
	}
}

// addedFields follow in JSON, unless both sides are Flyology files.
func (r *gateReport) addedFields(g *baselines.Gate) (added []gateField) {
	if r.current.Single && (r.baseline.Single || r.baseline.Fault != nil) {
		return nil
	}
	added = append(added, textField("quantity", g.Series().Quantity))
	if stored := r.baseline.stored; stored != nil {
		added = append(added, textField("baseline_run", stored.Run.Key), textField("baseline_measured_at", stored.Run.StartedAt.String()),
			literalField("baseline_age_days", strconv.Itoa(r.ageDays())))
	}
	return added
}

func (a *app) printGates(r *gateReport) error {
	if a.format == formatJSON {
		return a.printGateLines(r)
	}
	o := output{page: r.page}
	for _, f := range r.fields(&r.Gates[0]) {
		o.header += f.name + " "
	}
	o.rows = func(c *render.CSV) {
		for i := range r.Gates {
			var row []render.Field
			for _, f := range r.fields(&r.Gates[i]) {
				if f.quoted {
					row = append(row, render.String(f.value))
				} else {
					row = append(row, render.Written(f.value))
				}
			}
			c.Row(row...)
		}
	}
	return a.print(o)
}

func (a *app) printGateLines(r *gateReport) error {
	out := bufio.NewWriter(a.jsonWriter(a.stdout))
	for i := range r.Gates {
		var line []byte
		for _, f := range append(r.fields(&r.Gates[i]), r.addedFields(&r.Gates[i])...) {
			switch line = append(line, `,"`+f.name+`":`...); {
			case f.quoted:
				line, _ = jsontext.AppendQuote(line, f.value) // bytes that are not UTF-8 become U+FFFD
			case f.value == "":
				line = append(line, "null"...)
			default:
				line = append(line, f.value...)
			}
		}
		line[0] = '{'
		_, _ = out.Write(append(line, "}\n"...)) // Flush reports it
	}
	return out.Flush()
}
