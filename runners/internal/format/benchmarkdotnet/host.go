package benchmarkdotnet

import (
	"regexp"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/machine"
)

type host struct {
	Version      string `json:"BenchmarkDotNetVersion"`
	OS           any    `json:"OsVersion"`
	Processor    any    `json:"ProcessorName"`
	Architecture string `json:"Architecture"`
	Runtime      string `json:"RuntimeVersion"`
}

// systems is searched in order. Some versions name a distribution without the word Linux.
var systems = []struct {
	name    string
	pattern *regexp.Regexp
}{
	{"linux", regexp.MustCompile(`(?i)linux|ubuntu|debian|alpine|centos|fedora|rhel|suse|manjaro|nixos|mariner|raspbian`)},
	{"windows", regexp.MustCompile(`(?i)windows`)},
	{"darwin", regexp.MustCompile(`(?i)mac ?os|darwin|os x`)},
	{"freebsd", regexp.MustCompile(`(?i)freebsd`)},
}

var architectures = map[string]string{"x64": "amd64", "64-bit": "amd64", "64bit": "amd64", "x86": "386", "32-bit": "386", "32bit": "386"}

func (h *host) facts() machine.Facts {
	facts := machine.Facts{Arch: strings.ToLower(h.Architecture), CPU: lazy(h.Processor)}
	if arch, found := architectures[facts.Arch]; found {
		facts.Arch = arch
	}
	if strings.HasPrefix(facts.CPU, "Unknown") {
		facts.CPU = ""
	}
	for _, system := range systems {
		if system.pattern.MatchString(lazy(h.OS)) {
			facts.OS = system.name
			break
		}
	}
	return facts
}

func (h *host) runner() *events.Runner {
	return &events.Runner{Name: "benchmarkdotnet", Version: h.Version}
}

// lazy returns a string, which old versions wrap as {"Value": …}.
func lazy(v any) string {
	if wrapper, ok := v.(map[string]any); ok {
		v = wrapper["Value"]
	}
	s, _ := v.(string)
	return s
}
