package report

import (
	"bufio"
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/projections/analysis/bootstrap"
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
	return literalField(name, figure.Decimal(v, 9))
}

func (r *Gates) fields(g *bootstrap.Gate) []gateField {
	name := func(s *bootstrap.Series) string {
		if s == nil {
			return ""
		}
		return s.Name
	}
	speedup := bootstrap.Estimate{Value: math.NaN(), Low: math.NaN(), High: math.NaN()}
	change := speedup
	if s := g.Statistics; s != nil {
		speedup, change = s.Speedup, s.Change
	}
	return []gateField{
		textField("type", "baseline_gate"), literalField("schema_version", "2"),
		textField("baseline_path", r.Path), textField("baseline_name", name(g.Baseline)), textField("current_name", name(g.Current)),
		textField("status", g.Status), literalField("rejected", strconv.FormatBool(g.Rejected)),
		literalField("compatible", strconv.FormatBool(g.Compatible)), textField("compatibility_issue", g.Issue),
		textField("bootstrap_method", bootstrap.Method), realField("confidence_level_percent", r.Options.Confidence),
		literalField("bootstrap_resamples", strconv.Itoa(r.Options.Resamples)), literalField("random_seed", strconv.FormatInt(r.Options.Seed, 10)),
		realField("speedup", speedup.Value), realField("speedup_ci_low", speedup.Low), realField("speedup_ci_high", speedup.High),
		realField("time_change_percent", change.Value), realField("time_change_ci_low", change.Low), realField("time_change_ci_high", change.High),
		realField("practical_threshold_percent", r.Options.Threshold), textField("reason", g.Reason),
	}
}

// addedFields follow in JSON, unless both sides are Flyology files.
func (r *Gates) addedFields(g *bootstrap.Gate) (extra []gateField) {
	if r.Current.Single && (r.Baseline.Single || r.Baseline.Fault != nil) {
		return nil
	}
	extra = append(extra, textField("quantity", g.Series().Quantity))
	if stored := r.Baseline.Stored; stored != nil {
		extra = append(extra, textField("baseline_run", stored.Run.Key), textField("baseline_measured_at", stored.Run.StartedAt.String()),
			literalField("baseline_age_days", strconv.Itoa(r.ageDays())))
	}
	return extra
}

// Gates writes a check against a baseline. Its JSON is a line for each series.
func (p Printer) Gates(r *Gates) error {
	if p.Format != JSON {
		return p.Print(Answer{page: r.page, CSV: r.rows})
	}
	out := bufio.NewWriter(p.Raw())
	for i := range r.Gates {
		var members []string
		for _, f := range append(r.fields(&r.Gates[i]), r.addedFields(&r.Gates[i])...) {
			value := []byte(cmp.Or(f.value, "null"))
			if f.quoted {
				value, _ = jsontext.AppendQuote(nil, f.value) // bytes that are not UTF-8 become U+FFFD
			}
			members = append(members, fmt.Sprintf("%q:%s", f.name, value))
		}
		fmt.Fprintf(out, "{%s}\n", strings.Join(members, ","))
	}
	return out.Flush()
}

func (r *Gates) rows(w *sheet.Writer) {
	var names []string
	for _, f := range r.fields(&r.Gates[0]) {
		names = append(names, f.name)
	}
	w.Header(strings.Join(names, " "))
	for i := range r.Gates {
		var row []sheet.Field
		for _, f := range r.fields(&r.Gates[i]) {
			if f.quoted {
				row = append(row, sheet.Text(f.value))
			} else {
				row = append(row, sheet.Number(f.value))
			}
		}
		w.Row(row...)
	}
}
