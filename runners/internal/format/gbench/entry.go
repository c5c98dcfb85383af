package gbench

import (
	"cmp"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/runners/internal/jsonstream"
)

// entry is one item of "benchmarks": a repetition, an aggregate of repetitions,
// or the complexity of a family.
type entry struct {
	line                     int
	name, runName, runType   string
	aggregate, aggregateUnit string
	timeUnit, label, message string
	bigO                     string
	failed, skipped          bool
	// family and instance tell apart benchmarks of one name. Old versions have neither, and no repetition.
	family, instance    int64
	repetition          *int64
	iterations, threads float64
	// figures are the times and the counters, which share the entry's top level with all of the above.
	figures []figure
}

type figure struct {
	name  string
	value jsonstream.Number
	// namesake marks a counter that has the name of a figure of the library's own.
	namesake bool
}

func readEntry(dec *jsonstream.Decoder) (*entry, error) {
	e := &entry{line: dec.Origin().Line}
	uses := map[string]int{}
	err := dec.Object("a benchmark", func(name string) (err error) {
		// Counters are numbers, and follow the library's own numbers.
		field, isNumber := e.field(name), dec.Peek() == '0'
		_, isText := field.(*string)
		_, isFlag := field.(*bool)
		if !isNumber || !isText && !isFlag || e.timeUnit == "" {
			uses[name]++
		} else {
			field = nil
		}
		again := uses[name] > 1
		switch {
		case again && (!isNumber || uses[name] > 2 || field == nil && !slices.Contains([]string{"repetitions", "real_time", "cpu_time"}, name)):
			return dec.Origin().Errorf("%.80q is given twice", name)
		case !again && field != nil:
			_, err = dec.Decode(name, field)
			return err
		case !again && name == "repetitions":
			return dec.Skip()
		}
		var value jsonstream.Number
		_, err = dec.Decode(name, &value)
		e.figures = append(e.figures, figure{name, value, again})
		return err
	})
	e.runName = cmp.Or(e.runName, e.name)
	return e, err
}

// field returns where a member goes, or nil for a figure.
func (e *entry) field(name string) any {
	switch name {
	case "name":
		return &e.name
	case "run_name":
		return &e.runName
	case "run_type":
		return &e.runType
	case "aggregate_name":
		return &e.aggregate
	case "aggregate_unit":
		return &e.aggregateUnit
	case "time_unit":
		return &e.timeUnit
	case "label":
		return &e.label
	case "error_message", "skip_message":
		return &e.message
	case "big_o":
		return &e.bigO
	case "error_occurred":
		return &e.failed
	case "skipped":
		return &e.skipped
	case "family_index":
		return &e.family
	case "per_family_instance_index":
		return &e.instance
	case "repetition_index":
		return &e.repetition
	case "iterations":
		return &e.iterations
	case "threads":
		return &e.threads
	}
	return nil
}

func (e *entry) figure(name string) jsonstream.Number {
	for _, f := range e.figures {
		if f.name == name {
			return f.value
		}
	}
	return ""
}

func (e *entry) isComplexity() bool {
	return e.aggregate == "BigO" || e.aggregate == "RMS" || e.bigO != "" || e.figure("rms") != "" && e.figure("real_time") == ""
}

// markOldAggregates finds the aggregates that only a suffix marks. A benchmark may
// itself be named X_mean, but an aggregate has X_median or X_stddev next.
func markOldAggregates(entries []*entry) {
	for i, e := range entries {
		base, isMean := strings.CutSuffix(e.name, "_mean")
		switch {
		case e.aggregate != "":
		case e.runType == "aggregate":
			if cut := strings.LastIndexByte(e.name, '_'); cut >= 0 {
				e.runName, e.aggregate = e.name[:cut], e.name[cut+1:]
			}
		case e.runType == "" && isMean:
			markSuffixes(entries[i:], base)
		}
	}
}

func markSuffixes(entries []*entry, base string) {
	n := 1
	for _, suffix := range []string{"_median", "_stddev", "_cv", "_min", "_max"} {
		if n < len(entries) && entries[n].name == base+suffix {
			n++
		} else if suffix == "_stddev" && n == 1 {
			return
		}
	}
	for _, e := range entries[:n] {
		e.runName, e.aggregate = base, e.name[len(base)+1:]
	}
}
