package series_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/series"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func policy(name string, rules ...events.IdentityRule) *events.IdentityDeclared {
	return &events.IdentityDeclared{Name: name, Rules: rules, Reason: "we know better"}
}

func ignore(pointer string) events.IdentityRule {
	return events.IdentityRule{Pointer: pointer, Role: events.Ignore}
}

func pointCounts(s *Store) []int {
	return Each(s.MustHistory(), func(one series.Series) int { return len(one.Points) })
}

func TestAPolicyJoinsSeries(t *testing.T) {
	s := NewStore(t)
	for i, parameters := range []string{`{"cores":4}`, `{"cores":8}`, ``, `{"cores":8}`} {
		s.Add(Measured{Key: fmt.Sprint("r", i+1), Order: i + 1, Machine: fmt.Sprint("m", i%2)}.With(
			Edit(Timed("a", float64(i+1)), func(r *events.Result) { r.Workload.Parameters = Object(parameters) })))
	}
	before, end := s.Everything(), s.MustVerify().Events
	require.Equal(t, []string{"a [2]"}, s.References("r4"))

	position := s.Add(policy("demo/v2", ignore("/coordinates/workload/parameters/cores"), ignore("/coordinates/environment/identity"))).Position
	assert.Equal(t, []string{"a [1 2 3]"}, s.References("r4"), "old results too, and nothing is missing")
	assert.Equal(t, []int{4}, pointCounts(s))
	doc := s.Compare("r4").Document
	assert.Equal(t, "demo/v2", doc.IdentitySchema)
	assert.Equal(t, []string{"/coordinates/environment/identity/name", "/coordinates/workload/parameters/cores"}, doc.Units[0].UnmatchedDifferences)

	hash := func(format string, args ...any) string {
		return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, format, args...)))
	}
	identity := `{"coordinates":{"environment":{"schema_version":"test/v1"},"protocol":{},` +
		`"subject":{"components":[{"role":"primary"}],"name":"core"},"workload":{"name":"a"}},"project":"demo"}`
	estimator, err := events.NewObject(doc.Estimator)
	require.NoError(t, err)
	want := hash("benchmark-series-v6\x00%s\x00wall-time\x00%s",
		hash("benchmark-comparison-v1\x00demo/v2\x00%s", identity), hash("benchmark-estimator-v1\x00%s", estimator))
	assert.Equal(t, want, doc.Units[0].Series)
	assert.Equal(t, want, s.Compare("r1").Document.Units[0].Series)
	assert.Len(t, s.Choose("r4", want[:10]).Series, 1, "the fingerprint that is shown picks the series")

	assert.Equal(t, before, s.At(end).Everything())
	s.Add(s.Revoke(position))
	assert.Equal(t, []string{"a [2]"}, s.References("r4"))
	assert.Equal(t, events.DefaultIdentity, s.Compare("r4").Document.IdentitySchema)
}

func TestAPolicySplitsSeries(t *testing.T) {
	s := NewStore(t)
	for i, kernel := range []string{"Linux 5.10", "Linux 6.1", "LINUX  6.8", "Linux 6.8"} {
		s.Add(Measured{Key: fmt.Sprint("r", i+1), Order: i + 1, System: `{"kernel":"` + kernel + `","load":` + fmt.Sprint(i) + `}`}.With(Timed("a", float64(i+1))))
	}
	const kernel = "/coordinates/environment/system/kernel"
	for i, c := range []struct {
		rule   events.IdentityRule
		want   string
		counts []int
	}{
		{events.IdentityRule{Pointer: kernel, Role: events.Match}, "a []", []int{1, 1, 1, 1}},
		{events.IdentityRule{Pointer: kernel, Role: events.Normalize}, "a [3]", []int{2, 1, 1}},
		{events.IdentityRule{Pointer: kernel, Role: events.Normalize, Keep: `(\d+)\.`}, "a [2 3]", []int{3, 1}},
	} {
		s.Add(policy(fmt.Sprint("demo/v", i), c.rule))
		assert.Equal(t, []string{c.want}, s.References("r4"), c.rule)
		assert.Equal(t, c.counts, pointCounts(s), c.rule)
	}
	assert.Equal(t, []string{kernel, "/coordinates/environment/system/load"}, s.Compare("r4").Document.Units[0].UnmatchedDifferences)

	s.Add(policy("demo/v0", events.IdentityRule{Pointer: kernel, Role: events.Match}))
	assert.Contains(t, s.Compare("r4").Document.Units[0].Caveats[0], kernel+` ("Linux 6.8" here, "LINUX  6.8" there)`)
	s.Add(policy(events.DefaultIdentity))
	assert.Equal(t, []string{"a [1 2 3]"}, s.References("r4"))
	s.MustVerify()
}
