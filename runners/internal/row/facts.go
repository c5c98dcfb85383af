package row

import (
	"regexp"
	"strings"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/machine"
)

// ParseTime reads a date and a time, with a zone in any of ISO 8601's spellings or with none.
func ParseTime(written string) (time.Time, bool) {
	for _, clock := range []string{"2006-01-02T15:04:05", time.DateTime, "2006/01/02-15:04:05"} {
		for _, zone := range []string{"Z07:00", "", "Z0700", "Z07", " Z07:00", " Z0700"} {
			if t, err := time.Parse(clock+zone, written); err == nil {
				return t, true
			}
		}
	}
	return time.Time{}, false
}

// Time reads a date, as UTC if it has no zone so that a file means the same
// everywhere. Another spelling gives a warning and no time: it is not worth the results.
func Time(f *harness.File, line int, written string) events.Time {
	if written == "" {
		return events.Time{}
	}
	if t, ok := ParseTime(written); ok && t.Year() > 1970 && t.Year() < 2200 {
		f.NoteTime(written)
		return events.At(t)
	}
	f.Warnf(line, "passed over the date %.60q, which is not a time such as 2026-01-05T10:00:00Z", written)
	return events.Time{}
}

var (
	words   = regexp.MustCompile(`x86_64|[a-z0-9]+`)
	systems = map[string]string{
		"linux": "linux", "ubuntu": "linux", "debian": "linux", "darwin": "darwin", "macos": "darwin", "windows": "windows",
		"freebsd": "freebsd", "openbsd": "openbsd", "netbsd": "netbsd", "sunos": "solaris", "aix": "aix",
	}
	architectures = map[string]string{
		"x86_64": "amd64", "amd64": "amd64", "aarch64": "arm64", "arm64": "arm64", "i386": "386", "i686": "386", "x86": "386",
		"armv6l": "arm", "armv7l": "arm", "ppc64le": "ppc64le", "ppc64": "ppc64", "s390x": "s390x", "riscv64": "riscv64", "loongarch64": "loong64",
	}
)

// Machine finds the system and the architecture in the words of Python's
// platform module, such as "Linux-6.1-x86_64-with-glibc2.36".
func Machine(system, architecture, cpu string) machine.Facts {
	return machine.Facts{OS: firstKnown(systems, system), Arch: firstKnown(architectures, architecture), CPU: strings.TrimSpace(cpu)}
}

func firstKnown(names map[string]string, written string) string {
	for _, word := range words.FindAllString(strings.ToLower(written), 100) {
		if name, known := names[word]; known {
			return name
		}
	}
	return ""
}

// Clip bounds a text that a file gives once and that every result repeats.
func Clip(s string) string {
	const limit = 500
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit], "") + "…"
}
