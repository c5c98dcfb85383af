package hebench

import (
	"maps"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/events"
)

// parameterNames maps the labels of header rows to workload parameters. HEBench
// files a report under all of these, so two in one tree differ in at least one.
var parameterNames = map[string]string{
	"scheme": "scheme", "security": "security", "extra": "extra", "category": "category",
	"minimum test time requested (ms)": "min_test_time_ms", "warmup iterations": "warmup",
	"data type": "type", "encrypted op parameters (index)": "encrypted",
}

const maxHeaderRows = 100

// header is what a report says of its benchmark.
type header struct {
	name       string
	parameters map[string]string
	// backend is the backend's own text, samples the count asked for each
	// operand, and details the workload's own table.
	backend, samples, details []string
}

func (h *header) has(parameter string) bool { return h.parameters[parameter] != "" }

func (h *header) add(cells []string) {
	if h.parameters == nil {
		h.parameters = map[string]string{}
	}
	label, value := strings.ToLower(cells[0]), strings.Join(cells[1:], ",")
	_, notIndex := strconv.Atoi(label)
	switch name := parameterNames[label]; {
	case name != "" && !h.has(name):
		h.parameters[name] = strings.ToLower(value)
	case label == "workload" && h.name == "":
		h.name = value
	case len(h.backend)+len(h.samples)+len(h.details) == maxHeaderRows:
	case h.name != "":
		h.details = append(h.details, clip(cells))
	case h.has("category") && notIndex == nil:
		h.samples = append(h.samples, value)
	case h.has("extra") && !h.has("category"):
		h.backend = append(h.backend, clip(cells))
	}
}

// workload names the benchmark's main event, or with a name one of its other events.
func (h *header) workload(event string) (events.Workload, error) {
	parameters := maps.Clone(h.parameters)
	parameters["event"], parameters["samples"], parameters["backend"] = event, strings.Join(h.samples, "x"), strings.Join(h.backend, "; ")
	maps.DeleteFunc(parameters, func(_, value string) bool { return value == "" })
	object, err := events.NewObject(parameters)
	return events.Workload{Name: events.Token(h.name), Parameters: object}, err
}
