package gotest

import (
	"slices"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/runners/internal/driver/support"
)

// The flags of go test that a driver can honour. Those of a build go to the build, those that are kept go
// to the test binary, and the others only say how long to measure or what to print.
var (
	buildSwitches = strings.Fields("a asan msan race trimpath modcacherw linkshared buildvcs x")
	buildValues   = strings.Fields("asmflags buildmode compiler gccgoflags gcflags installsuffix ldflags mod modfile overlay p pgo pkgdir tags toolexec")
	keptSwitches  = strings.Fields("benchmem short")
	keptValues    = strings.Fields("skip")
	otherSwitches = strings.Fields("v json failfast fullpath")
	otherValues   = strings.Fields("bench benchtime count cpu run timeout vet parallel shuffle")
)

// invocation is a go test command, taken apart.
type invocation struct {
	tool                  string
	build, kept, packages []string
	// values has the other flags.
	values map[string]string
}

func parse(argv []string) (in invocation, ok bool) {
	if len(argv) < 3 || support.Program(argv[0]) != "go" || argv[1] != "test" {
		return in, false
	}
	in.tool, in.values = argv[0], map[string]string{}
	for rest := argv[2:]; len(rest) > 0; {
		word := rest[0]
		rest = rest[1:]
		if !strings.HasPrefix(word, "-") {
			in.packages = append(in.packages, word)
			continue
		}
		name, value, joined := strings.Cut(strings.TrimPrefix(strings.TrimLeft(word, "-"), "test."), "=")
		if !joined && slices.Contains(slices.Concat(buildValues, keptValues, otherValues), name) {
			if len(rest) == 0 {
				return in, false
			}
			value, joined, rest = rest[0], true, rest[1:]
		}
		flag := name
		if joined {
			flag += "=" + value
		}
		switch {
		case name == "args":
			in.kept, rest = append(in.kept, rest...), nil
		case slices.Contains(buildSwitches, name), slices.Contains(buildValues, name):
			in.build = append(in.build, "-"+flag)
		case slices.Contains(keptSwitches, name), slices.Contains(keptValues, name):
			in.kept = append(in.kept, "-test."+flag)
		case slices.Contains(otherSwitches, name), slices.Contains(otherValues, name):
			in.values[name] = value
		default:
			return in, false
		}
	}
	namesFiles := slices.ContainsFunc(in.packages, func(p string) bool { return strings.HasSuffix(p, ".go") })
	return in, in.values["bench"] != "" && !namesFiles
}

// iterations returns the N of -benchtime Nx, or 0.
func (in *invocation) iterations() int {
	text, fixed := strings.CutSuffix(in.values["benchtime"], "x")
	if n, err := strconv.Atoi(text); fixed && err == nil {
		return n
	}
	return 0
}
