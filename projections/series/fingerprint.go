package series

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"sync"

	"github.com/benchledger/benchledger/events"
)

// IdentitySchema names the default identity policy: every fact must match but
// the source, the benchmark's source and revision, and the system.
const IdentitySchema = "benchledger/identity/v1"

// Fingerprint returns the BenchX fingerprint of a series under an estimator.
func (r *Reader) Fingerprint(number uint64, by Estimator) string {
	d := r.Definition(number)
	s := r.Setting(d.Setting)
	identity, err := events.NewObject(struct {
		Project     string             `json:"project"`
		Coordinates events.Coordinates `json:"coordinates"`
	}{s.Project, events.Coordinates{
		Workload: d.Workload, Subject: s.Subject, Protocol: s.Protocol,
		Environment: s.Environment, ResourceSelection: s.ResourceSelection,
	}})
	r.Fail(err)
	comparison := hashJoined("benchmark-comparison-v1", IdentitySchema, identity.String())
	return hashJoined("benchmark-series-v6", comparison, d.Quantity, estimatorFingerprints()[by])
}

var estimatorFingerprints = sync.OnceValue(func() (prints [estimatorCount]string) {
	for e := range estimatorCount {
		declaration, _ := events.NewObject(e.Declaration()) // constants
		prints[e] = hashJoined("benchmark-estimator-v1", declaration.String())
	}
	return prints
})

func hashJoined(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:])
}
