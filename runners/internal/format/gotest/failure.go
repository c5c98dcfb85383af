package gotest

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/goname"
)

// failure is a benchmark that failed or was skipped.
type failure struct {
	name string
	// procs is 0 when Go did not print it: the benchmark ended in its trial run.
	procs           int
	line            int
	status          events.Status
	reason, message string
}

var (
	crashLine      = regexp.MustCompile(`^(?:panic: |fatal error: |signal: |SIG[A-Z]+: |\*\*\* Test killed)`)
	packageSummary = regexp.MustCompile(`^\S+\s+(?:[\d.]+s|\(cached\)|\[\w+ failed\])`)
)

func crashReason(crash string) string {
	switch {
	case crash == "":
		return "incomplete"
	case strings.Contains(crash, "test timed out"), strings.HasPrefix(crash, "SIGQUIT"), strings.HasPrefix(crash, "***"):
		return "timeout"
	case strings.HasPrefix(crash, "panic"):
		return "panic"
	}
	return "crashed"
}

func (o *opened) failure(status events.Status, reason string) *failure {
	f := &failure{name: o.printed, line: o.line, status: status, reason: reason, message: o.lastLog}
	if o.running {
		f.name, f.procs = goname.Split(o.printed)
	}
	return f
}

// outcome reads what follows the dashes of "--- FAIL: BenchmarkX" and "--- SKIP: BenchmarkX".
func (p *parser) outcome(text string, at int) error {
	word, rest := cutField(text)
	printed, _ := cutField(rest)
	status, reason := events.StatusError, "failed"
	if word == "SKIP:" {
		status, reason = events.StatusSkipped, "skipped"
	} else if word != "FAIL:" {
		return nil
	}
	if !isName(printed) {
		return nil
	}
	f := &failure{name: printed, line: at, status: status, reason: reason}
	// A dash in a sub-benchmark's name is a suffix only if the name was seen without it.
	if name, procs := goname.Split(printed); procs > 1 && (name == p.announced || name == p.lastFailed || !strings.Contains(name, "/")) {
		f.name, f.procs = name, procs
	}
	if p.open != nil {
		if open := p.open.failure(status, reason); p.open.printed == printed || open.name == f.name {
			open.procs = cmp.Or(open.procs, f.procs)
			f, p.open = open, nil
		}
	}
	if err := p.abandon(false); err != nil {
		return err
	}
	if status == events.StatusError && strings.HasPrefix(p.lastFailed, printed+"/") {
		return nil // a parent fails with its sub-benchmark
	}
	p.fail(f)
	p.explaining = f
	return nil
}

func (p *parser) fail(f *failure) {
	p.failures = append(p.failures, f)
	if f.status == events.StatusError {
		p.lastFailed = f.name
	}
}

func (p *parser) flushFailures() error {
	for _, f := range p.failures {
		if err := p.sink.fail(p.machine, goname.Parameters{Package: p.pkg, Procs: f.procs}, f); err != nil {
			return err
		}
	}
	p.failures = p.failures[:0]
	return nil
}

// summary reads "ok  PACKAGE 1.2s" or "FAIL PACKAGE [build failed]", without the first word.
func (p *parser) summary(failed bool, text string, at int) error {
	pkg, how := cutField(text)
	if p.open != nil && p.open.doubtful != nil && p.crash == "" { // a result never takes its package from here
		if err := p.abandon(true); err != nil {
			return err
		}
	}
	p.pkg = cmp.Or(p.pkg, pkg)
	if !failed && p.open != nil && !p.open.running {
		p.open = nil
	}
	if err := p.abandon(true); err != nil {
		return err
	}
	how = strings.TrimSpace(how)
	switch {
	case !failed:
	case strings.HasPrefix(how, "["):
		p.sink.file.Failf(at, "package %.200s ran no benchmarks: %.40s", pkg, strings.Trim(how, "[]"))
	case p.crash != "":
		p.sink.file.Failf(at, "package %.200s ended early, so benchmarks may be missing: %.200s", pkg, p.crash)
	case p.lastFailed == "":
		p.sink.file.Failf(at, "package %.200s failed, so benchmarks may be missing", pkg)
	}
	p.crash = ""
	return p.endPackage()
}

func (p *parser) endPackage() error {
	if err := p.abandon(true); err != nil {
		return err
	}
	if p.crash != "" {
		p.sink.file.Failf(0, "the output ends early, so benchmarks may be missing: %.200s", p.crash)
	}
	err := p.flushFailures()
	p.pkg, p.announced, p.crash, p.lastFailed = p.ownPackage, "", "", ""
	return err
}
