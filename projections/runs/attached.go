package runs

import (
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
)

const attachments projections.Table = "runs/attached" // number, position → Attachment

// Attachment is a file that is kept with a run. Its bytes are in the log alone.
type Attachment struct {
	// Name differs from those of the run's others. SentAs is the name that it came with, if that was taken.
	Name     string        `json:"name"`
	SentAs   string        `json:"sent_as,omitzero"`
	Bytes    int           `json:"bytes"`
	SHA256   events.Digest `json:"sha256"`
	Position uint64        `json:"position"`
}

// Attachments returns those of a run, in order of arrival.
func Attachments(v *projections.View, number uint64) (found []Attachment) {
	for row := range v.Facts(attachments.Key().Uint(number)) {
		found = append(found, projections.Decode[Attachment](v, row.Value))
	}
	return found
}

// attach numbers a name that is taken, as when each shard has a cpu.pprof. Some file systems ignore case.
func (f *folder) attach(tx *projections.Tx, r *events.Record, e *events.RunAttached) {
	a := Attachment{Name: e.Name, Bytes: len(e.Data), SHA256: sha256.Sum256(e.Data), Position: r.Position}
	taken, extension := map[string]bool{}, path.Ext(e.Name)
	for _, other := range Attachments(&tx.View, f.run.Position) {
		taken[strings.ToLower(other.Name)] = true
	}
	for n := 2; taken[strings.ToLower(a.Name)]; n++ {
		a.Name, a.SentAs = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(e.Name, extension), n, extension), e.Name
	}
	projections.SetFact(tx, attachments.Key().Uint(f.run.Position).Uint(r.Position), a)
}
