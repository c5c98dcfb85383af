package bundle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/benchledger/benchledger/events"
)

// judge runs a bundle's commands at one point. Each is given case folders:
//
//	case.json     the spec, the point, the derived scalars and the seed
//	point/        the derived tensors
//	in/           the arguments, from generate
//	expected/     the right results, from oracle
//	out/          the solution's results
//	verdict.json  from verify
//
// None of these folders is shown to a solution, and expected/ is filled only for an
// input that the solution has answered.
type judge struct {
	*Bundle
	shell  *shell
	work   string
	point  events.Point
	layout *events.Layout
	made   int
	// repeats says that generate was seen to make one input twice.
	repeats bool
}

type caseFile struct {
	Spec    string                   `json:"spec"`
	Point   events.Point             `json:"point"`
	Derived map[string]events.Number `json:"derived"`
	Seed    *uint64                  `json:"seed,omitzero"`
}

// ruling is the judgement of one answer.
type ruling struct {
	Passed  *bool         `json:"passed"`
	Note    string        `json:"note"`
	Metrics events.Object `json:"metrics"`
}

// derive works out the point's layout, with the bundle's help if the signature needs it.
func (j *judge) derive(ctx context.Context) (err error) {
	if j.layout, err = j.signature.Layout(j.point, nil); err != nil {
		return err
	}
	if err := makeFolders(j.work, "point"); err != nil || j.commands.Derive == "" {
		return err
	}
	if err := writeJSON(filepath.Join(j.work, "case.json"), caseFile{j.spec.Spec, j.point, j.layout.Derived, nil}); err != nil {
		return err
	}
	if err := j.call(ctx, "derive", j.commands.Derive, []string{j.work}); err != nil {
		return err
	}
	if j.layout.Awaited != nil {
		var given map[string]events.Number
		err = readJSON(j.work, "derived.json", &given)
		if err == nil {
			j.layout, err = j.signature.Layout(j.point, given)
		}
		if err == nil && j.layout.Awaited != nil {
			err = fmt.Errorf("derived.json lacks %s", j.layout.Awaited[0])
		}
		if err != nil {
			return fmt.Errorf("the bundle's derive: %w", err)
		}
	}
	return checkWritten("derive", []string{j.work}, "point", j.layout.Constants)
}

func readJSON(dir, name string, v any) error {
	text, err := readText(filepath.Join(dir, name))
	if errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("%s is missing", name)
	} else if err != nil {
		return err
	}
	if err := json.Unmarshal(text, v, json.RejectUnknownMembers(true)); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// newCase makes an empty case folder.
func (j *judge) newCase(seed uint64) (string, error) {
	j.made++
	dir := filepath.Join(j.work, "cases", strconv.Itoa(j.made))
	return dir, cmp.Or(
		makeFolders(dir, "in", "expected", "out"),
		os.Symlink(filepath.Join(j.work, "point"), filepath.Join(dir, "point")),
		writeJSON(filepath.Join(dir, "case.json"), caseFile{j.spec.Spec, j.point, j.layout.Derived, &seed}),
	)
}

// forget removes every case folder, and with them the right answers.
func (j *judge) forget() error { return os.RemoveAll(filepath.Join(j.work, "cases")) }

// generate returns a case folder with the inputs for each seed.
func (j *judge) generate(ctx context.Context, seeds []uint64) (dirs []string, err error) {
	dirs = make([]string, len(seeds))
	for i, seed := range seeds {
		if dirs[i], err = j.newCase(seed); err != nil {
			return nil, err
		}
	}
	if err := j.call(ctx, "generate", j.commands.Generate, dirs); err != nil {
		return nil, err
	}
	return dirs, checkWritten("generate", dirs, "in", j.layout.Arguments)
}

// expect works out the right answers, if the bundle has an oracle.
func (j *judge) expect(ctx context.Context, dirs []string) error {
	if j.commands.Oracle == "" {
		return nil
	}
	if err := j.call(ctx, "oracle", j.commands.Oracle, dirs); err != nil {
		return err
	}
	return checkWritten("oracle", dirs, "expected", j.layout.Results)
}

// verify judges the answers in out/, which have the right sizes.
func (j *judge) verify(ctx context.Context, dirs []string) (rulings []ruling, err error) {
	rulings = make([]ruling, len(dirs))
	if j.commands.Verify == "" {
		for i, dir := range dirs {
			if rulings[i].Note, err = j.compare(dir); err != nil {
				return nil, err
			}
			rulings[i].Passed = new(rulings[i].Note == "")
		}
		return rulings, nil
	}
	if err := j.call(ctx, "verify", j.commands.Verify, dirs); err != nil {
		return nil, err
	}
	for i, dir := range dirs {
		err = readJSON(dir, "verdict.json", &rulings[i])
		if err == nil && rulings[i].Passed == nil {
			err = errors.New(`verdict.json lacks "passed"`)
		}
		// It is removed since the folder may be used for another answer.
		if err = cmp.Or(err, os.Remove(filepath.Join(dir, "verdict.json"))); err != nil {
			return nil, fmt.Errorf("the bundle's verify: %w", err)
		}
		if !*rulings[i].Passed {
			rulings[i].Note = cmp.Or(rulings[i].Note, "the bundle's verify rejected the answer")
		}
	}
	return rulings, nil
}

// compare says where an answer first differs from the oracle's, but not what is right there.
func (j *judge) compare(dir string) (note string, _ error) {
	for _, t := range j.layout.Results {
		offset, err := firstDifference(tensorPath(dir, "expected", t), tensorPath(dir, "out", t))
		if err != nil || offset >= 0 {
			return fmt.Sprintf("wrong answer: %s differs first at element %d", t.Name, offset/t.ElementSize()), err
		}
	}
	return "", nil
}

func (j *judge) call(ctx context.Context, name, line string, dirs []string) error {
	const mostArguments = 256
	for some := range slices.Chunk(dirs, mostArguments) {
		if err := j.shell.run(ctx, "the bundle's "+name, j.limits.judge, line, some...); err != nil {
			return err
		}
	}
	return nil
}

func checkWritten(command string, dirs []string, folder string, tensors []events.Tensor) error {
	for _, dir := range dirs {
		for _, t := range tensors {
			if info, err := os.Stat(tensorPath(dir, folder, t)); err != nil {
				return fmt.Errorf("the bundle's %s did not write %s/%s in each folder that it was given", command, folder, fileName(t))
			} else if info.Size() != t.Size() {
				return fmt.Errorf("the bundle's %s wrote %d bytes to %s/%s, and the signature asks for %d", command, info.Size(), folder, fileName(t), t.Size())
			}
		}
	}
	return nil
}

// Metrics is what a run records of each case besides its verdict and time.
type Metrics struct {
	CaseID string `json:"case_id"`
	// Input and Output are SHA-256 digests of the arguments and of the solution's results.
	Input  string `json:"input_sha256,omitzero"`
	Output string `json:"output_sha256,omitzero"`
	// Reported holds the further numbers in a solution's own results.json.
	Reported map[string]float64 `json:"reported,omitempty"`
	// Verify holds the metrics of the bundle's verdict.
	Verify events.Object `json:"verify,omitzero"`

	// The rest are for the Latency and Offline categories. Calls is the number of timed
	// calls of operate, and Operate the sum of their seconds.
	Calls     int     `json:"calls,omitzero"`
	Operate   float64 `json:"operate_total_seconds,omitzero"`
	First     float64 `json:"first_seconds,omitzero"`
	Fastest   float64 `json:"fastest_seconds,omitzero"`
	Slowest   float64 `json:"slowest_seconds,omitzero"`
	Warmup    int     `json:"warmup_calls,omitzero"`
	MinTime   float64 `json:"min_test_seconds,omitzero"`
	DataCount []int   `json:"data_count,omitempty"`
	// Load and Store are the mean seconds of Stores calls of each.
	Load   float64 `json:"load_seconds,omitzero"`
	Stores int     `json:"stores,omitzero"`
	Store  float64 `json:"store_seconds,omitzero"`
	// Untimed is what a load and a store may take together, and Charged the sum of what they took beyond it.
	Untimed float64 `json:"untimed_seconds,omitzero"`
	Charged float64 `json:"charged_total_seconds,omitzero"`
	// OneLoad says that each timed call had a process of its own.
	OneLoad bool `json:"one_load,omitzero"`
	// FailedSeed is that of the fresh input on which the case failed or was lost. A run of that seed starts with it.
	FailedSeed *uint64 `json:"failed_seed,omitzero"`
}

// outcome is how a case went. It has no verdict while it awaits an answer, or its answer a ruling.
type outcome struct {
	seed    uint64
	verdict events.Verdict
	seconds *float64
	samples uint64
	note    string
	metrics Metrics
	foul    bool
}

// reject settles a case that did not pass. Its time is dropped, since it is not that of the work.
func (o *outcome) reject(verdict events.Verdict, format string, args ...any) {
	o.verdict, o.seconds, o.samples, o.note = verdict, nil, 0, fmt.Sprintf(format, args...)
}

func (o *outcome) rule(r ruling) {
	o.verdict, o.note, o.metrics.Verify = events.Passed, r.Note, r.Metrics
	if !*r.Passed {
		o.reject(events.Failed, "%s", r.Note)
	}
}

func (o *outcome) event(run string, point events.Point) (*events.CaseFinished, error) {
	metrics, err := events.NewObject(o.metrics)
	return &events.CaseFinished{
		Run: run, Point: point, Seed: o.seed, Verdict: o.verdict, Seconds: o.seconds, Samples: o.samples, Note: o.note, Metrics: metrics, Foul: o.foul,
	}, err
}

// likelyCause picks the line of a program's output that most likely says why it ended.
func likelyCause(output []string) string {
	if len(output) == 0 {
		return ""
	}
	for _, line := range output {
		if strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") { // Go's stack follows its message
			return ": " + line
		}
	}
	return ": " + output[len(output)-1]
}

var compilerError = regexp.MustCompile(`(?i)\berror\b|undefined reference|^\S+:\d+:\d+: `)

// buildCause is a failed build's output from the first line that looks like a compiler's
// error, since the last line is often only that of make.
func buildCause(output []string) string {
	first := slices.IndexFunc(output, func(line string) bool {
		return compilerError.MatchString(line) && !strings.Contains(line, " warning: ")
	})
	if first < 0 {
		return likelyCause(output)
	}
	return ": " + strings.Join(output[first:], " ")
}
