package child

import (
	"bytes"
	"os"
	"strconv"
	"time"
)

const scanInterval = 20 * time.Millisecond

// processTable reads /proc. It reads an unrelated process's entry only once, so that a scan
// takes little from what is being measured.
type processTable struct{ unrelated map[int]bool }

func (t *processTable) ignore(unrelated []process) {
	for _, p := range unrelated {
		t.unrelated[p.pid] = true
	}
}

func (t *processTable) read() (found []process) {
	var names []string
	if proc, err := os.Open("/proc"); err == nil {
		names, _ = proc.Readdirnames(0) // as many as could be read
		_ = proc.Close()
	}
	alive := make(map[int]bool, len(t.unrelated)) // so that a reused id is read again
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err != nil {
			continue
		} else if t.unrelated[pid] {
			alive[pid] = true
		} else if stat, err := os.ReadFile("/proc/" + name + "/stat"); err == nil {
			found = append(found, parseStat(pid, stat))
		}
	}
	t.unrelated = alive
	return found
}

// parseStat reads the fields that follow the command's name, which may hold anything.
func parseStat(pid int, stat []byte) process {
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	number := func(i int) (n int) {
		if i < len(fields) {
			n, _ = strconv.Atoi(string(fields[i])) // the kernel writes numbers
		}
		return n
	}
	return process{pid, number(1), number(2), int64(number(21)) * int64(os.Getpagesize()), number(17)}
}
