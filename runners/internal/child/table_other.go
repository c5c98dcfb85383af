//go:build unix && !linux

package child

import (
	"fmt"
	"os/exec"
	"strings"
	"time"
)

const scanInterval = 200 * time.Millisecond

// processTable asks ps, since macOS tells the memory of other processes only through C.
type processTable struct{}

func (processTable) ignore([]process) {}

func (processTable) read() (found []process) {
	ps := exec.Command("/bin/ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "rss=")
	ps.Env = []string{}
	out, _ := ps.Output() // without it the group is still killed, and its peak is checked at the end
	for line := range strings.Lines(string(out)) {
		var p process
		if _, err := fmt.Sscan(line, &p.pid, &p.parent, &p.group, &p.resident); err == nil {
			p.resident *= 1024
			found = append(found, p)
		}
	}
	return found
}
