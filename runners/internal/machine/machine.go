// Package machine decides which facts about a computer separate series, and finds them
// for this one. It only reads what the system says of itself.
package machine

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/object"
)

const schemaVersion = "benchledger/machine/v1"

// Facts describe a computer. OS and Arch are spelled as GOOS and GOARCH.
type Facts struct {
	// Provider is set for a hosted CI service's runner.
	Provider string `json:"provider,omitzero"`
	OS       string `json:"os,omitzero"`
	Arch     string `json:"arch,omitzero"`
	CPU      string `json:"cpu,omitzero"`
	// Fingerprint is a file's own name for its whole environment.
	Fingerprint string `json:"fingerprint,omitzero"`
}

var localCPU = sync.OnceValue(cpuModel)

// Complete fills in what a file left unsaid from this computer, which is a
// runner of the given provider, if any. A file from another kind of computer
// does not get this one's CPU.
func (f Facts) Complete(provider string) Facts {
	if f.Provider != "" || f.Fingerprint != "" {
		return f
	}
	f.Provider, f.OS, f.Arch = provider, cmp.Or(f.OS, runtime.GOOS), cmp.Or(f.Arch, runtime.GOARCH)
	if f.CPU == "" && f.OS == runtime.GOOS && f.Arch == runtime.GOARCH {
		f.CPU = localCPU()
	}
	return f.Tidy()
}

// Tidy evens out the spaces with which sources pad the same CPU model differently.
func (f Facts) Tidy() Facts {
	f.CPU = strings.Join(strings.Fields(f.CPU), " ")
	return f
}

// Environment splits the facts into identity and system. A name, if given, is the whole identity.
func (f Facts) Environment(name string) (env events.Environment, err error) {
	var system Facts
	switch {
	case name != "":
		system = f
	case f.Provider != "": // the CPU changes from job to job
		system.CPU, f.CPU = f.CPU, ""
	}
	if system != (Facts{}) {
		if env.System, err = events.NewObject(system); err != nil {
			return env, err
		}
	}
	if name != "" {
		return named(name, env.System)
	}
	env.SchemaVersion = schemaVersion
	env.Identity, err = events.NewObject(f)
	return env, err
}

// Rename gives another producer's environment a name as its identity, and moves the old one to system.
func Rename(env events.Environment, name string) (events.Environment, error) {
	system, err := object.Merge(env.System, env.Identity)
	if err != nil {
		return env, err
	}
	return named(name, system)
}

func named(name string, system events.Object) (events.Environment, error) {
	identity, err := events.NewObject(map[string]string{"name": name})
	return events.Environment{SchemaVersion: schemaVersion, Identity: identity, System: system}, err
}

// cores counts the computer's CPUs. runtime.NumCPU counts only those that this process may use, as under taskset.
func cores() int {
	text, _ := os.ReadFile("/proc/cpuinfo") // other systems have none
	return max(runtime.NumCPU(), len(processorLine.FindAll(text, -1)))
}

var processorLine = regexp.MustCompile(`(?m)^processor\b`)

// Hardware describes this computer for a judged run. Of GPUs it finds those that
// NVIDIA's Linux driver lists.
func Hardware() events.Hardware {
	var gpus []string
	files, _ := filepath.Glob("/proc/driver/nvidia/gpus/*/information") // the pattern is valid
	for _, file := range files {
		text, _ := os.ReadFile(file) // one that cannot be read names no model
		for line := range strings.Lines(string(text)) {
			if model, ok := strings.CutPrefix(line, "Model:"); ok {
				gpus = append(gpus, strings.TrimSpace(model))
			}
		}
	}
	return events.Hardware{CPU: cmp.Or(Facts{}.Complete("").CPU, runtime.GOARCH), Cores: cores(), GPU: strings.Join(gpus, " + ")}
}
