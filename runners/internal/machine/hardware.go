package machine

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/benchledger/benchledger/events"
)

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
	return events.Hardware{CPU: cmp.Or(Facts{}.Complete("").CPU, runtime.GOARCH), Cores: runtime.NumCPU(), GPU: strings.Join(gpus, " + ")}
}
