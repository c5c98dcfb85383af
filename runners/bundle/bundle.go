package bundle

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/benchledger/benchledger/events"
)

const bundleName = "bundle.toml"

// Bundle is a folder that makes inputs, knows the right answers and judges cases.
type Bundle struct {
	dir string

	spec      events.SpecDeclared
	signature *events.Signature
	accept    *events.Bar
	points    []events.Point
	seeds     []uint64
	commands  commands
	limits    limits
	timing    Timing
	// untimed, if set, is what load and store may take for nothing.
	untimed *time.Duration
	// harnesses are by language.
	harnesses map[string]harness
}

type commands struct {
	Build    string `toml:"build"`
	Derive   string `toml:"derive"`
	Generate string `toml:"generate"`
	Oracle   string `toml:"oracle"`
	Verify   string `toml:"verify"`
}

type limits struct {
	perCase, setup, build, judge time.Duration
	memory                       int64
	// disk and threads hold in the sandbox.
	disk    int64
	threads int
}

type bundleFile struct {
	Spec      string `toml:"spec"`
	Signature string `toml:"signature"`
	Accept    *struct {
		Seeds  int64 `toml:"seeds"`
		Passed int64 `toml:"passed"`
	} `toml:"accept"`
	Plan struct {
		Points []map[string]any `toml:"points"`
		Seeds  any              `toml:"seeds"`
	} `toml:"plan"`
	Limits struct {
		Case      any  `toml:"case"`
		Setup     any  `toml:"setup"`
		Build     any  `toml:"build"`
		Judge     any  `toml:"judge"`
		Memory    any  `toml:"memory"`
		Disk      any  `toml:"disk"`
		Processes *int `toml:"processes"`
	} `toml:"limits"`
	Commands commands           `toml:"commands"`
	Timing   timingFile         `toml:"timing"`
	Harness  map[string]harness `toml:"harness"`
}

// Open reads and checks the bundle in a folder. It runs nothing.
func Open(dir string) (*Bundle, error) {
	var file bundleFile
	path := filepath.Join(dir, bundleName)
	unknown, err := readTOML(path, "bundle", &file)
	if err != nil {
		return nil, err
	} else if unknown != nil {
		return nil, unknown[0]
	}
	b := &Bundle{dir: dir, commands: file.Commands, harnesses: file.Harness}
	name := cmp.Or(file.Signature, "spec.fhk")
	if !filepath.IsLocal(name) {
		return nil, fmt.Errorf("%s: signature: %.200q is outside the bundle", path, name)
	}
	signature, err := readText(filepath.Join(dir, name))
	if err != nil {
		return nil, err
	}
	if b.signature, err = events.ParseSignature(string(signature)); err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(dir, name), err)
	}
	b.spec = events.SpecDeclared{Spec: file.Spec, Signature: string(signature)}
	var s settings
	b.readSpec(&s)
	b.readPlan(&s, &file)
	b.readLimits(&s, &file)
	b.readTiming(&s, &file.Timing)
	b.checkHarnesses(&s)
	s.check("timing.data_count", b.checkCounts(b.timing.DataCount))
	if b.commands.Generate == "" {
		s.failf("commands.generate", "is required")
	}
	if b.commands.Oracle == "" && b.commands.Verify == "" {
		s.failf("commands", "needs an oracle, a verify or both")
	}
	if s.err != nil {
		return nil, fmt.Errorf("%s: %w", path, s.err)
	}
	return b, nil
}

func (b *Bundle) readSpec(s *settings) {
	if b.spec.Spec == "" && b.signature.Name == "" {
		s.failf("spec", `is required, as in "name@1.0.0", since the signature has no spec header`)
	}
	b.spec.Spec = cmp.Or(b.spec.Spec, b.signature.Name+"@"+b.signature.Version)
	s.check("spec", validate(&b.spec))
}

// validate checks an event now that would otherwise be refused after the builds.
func validate(body events.Body) error {
	e := events.Event{Project: "any", Body: body}
	return e.Validate()
}

func (b *Bundle) readPlan(s *settings, file *bundleFile) {
	seeds := "1"
	if bar := file.Accept; bar != nil {
		if bar.Passed < 1 || bar.Passed > bar.Seeds {
			s.failf("accept", "asks for %d passed of %d seeds; a bar needs 1 ≤ passed ≤ seeds", bar.Passed, bar.Seeds)
		}
		b.accept, seeds = &events.Bar{Seeds: uint64(bar.Seeds), Passed: uint64(bar.Passed)}, fmt.Sprint("1-", bar.Seeds)
	}
	if list, isList := file.Plan.Seeds.([]any); isList {
		items := make([]string, len(list))
		for i, item := range list {
			items[i] = fmt.Sprint(item)
		}
		seeds = strings.Join(items, ",")
	} else if _, isCount := file.Plan.Seeds.(int64); isCount {
		s.failf("plan.seeds", `%d could be a seed or a count; write [%[1]d] or "1-%[1]d"`, file.Plan.Seeds)
	} else if file.Plan.Seeds != nil {
		seeds = fmt.Sprint(file.Plan.Seeds)
	}
	var err error
	b.seeds, err = ParseSeeds(seeds)
	s.check("plan.seeds", err)

	if file.Plan.Points == nil && len(b.signature.Free) == 0 {
		file.Plan.Points = []map[string]any{{}}
	} else if len(file.Plan.Points) == 0 {
		s.failf("plan.points", "needs a point, as in [{ N = 1024 }]")
	}
	seen := map[string]bool{}
	for i, values := range file.Plan.Points {
		key, point := fmt.Sprintf("plan.points[%d]", i), events.Point{}
		for _, name := range slices.Sorted(maps.Keys(values)) {
			point[name] = s.number(key+"."+name, values[name])
		}
		s.check(key, b.checkPoint(point))
		name := b.signature.PointName(point)
		if seen[name] {
			s.failf(key, "lists %s again", name)
		}
		b.points, seen[name] = append(b.points, point), true
	}
}

func (b *Bundle) checkPoint(point events.Point) error {
	layout, err := b.signature.Layout(point, nil)
	if err == nil && b.commands.Derive == "" && len(layout.Awaited)+len(layout.Constants) > 0 {
		return fmt.Errorf("the signature has parameters that the bundle derives, so %s needs commands.derive", bundleName)
	}
	return err
}

func (b *Bundle) readLimits(s *settings, file *bundleFile) {
	given := &file.Limits
	b.limits = limits{
		perCase: s.limit("limits.case", given.Case, time.Minute),
		build:   s.limit("limits.build", given.Build, 10*time.Minute),
		judge:   s.limit("limits.judge", given.Judge, 10*time.Minute),
		memory:  s.bytes("limits.memory", given.Memory, 4<<30),
		disk:    s.bytes("limits.disk", given.Disk, 4<<30),
		threads: *cmp.Or(given.Processes, new(1024)),
	}
	if b.limits.threads < 1 {
		s.failf("limits.processes", "must be at least 1")
	}
	b.limits.setup = s.limit("limits.setup", given.Setup, b.limits.perCase)
}
