package machine

import (
	"bufio"
	"cmp"
	"io"
	"os"
	"strings"
)

func cpuModel() string {
	f, err := os.Open("/proc/cpuinfo")
	if err != nil {
		return ""
	}
	defer func() { _ = f.Close() }() // only read
	return parseCPUInfo(f)
}

// parseCPUInfo stops at the first model name, since the kernel is slow to describe many cores.
func parseCPUInfo(r io.Reader) string {
	first := map[string]string{}
	for lines := bufio.NewScanner(r); first["model name"] == "" && lines.Scan(); {
		key, value, _ := strings.Cut(lines.Text(), ":")
		key = strings.ToLower(strings.TrimSpace(key))
		first[key] = cmp.Or(first[key], strings.TrimSpace(value))
	}
	var arm string // arm64 kernels give numbers only
	if first["cpu part"] != "" {
		arm = "implementer " + first["cpu implementer"] + " part " + first["cpu part"]
	}
	return cmp.Or(first["model name"], first["cpu model"], first["cpu"], first["uarch"], arm)
}
