package runners

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"

	"github.com/benchledger/benchledger/events"
)

const keyBytes = 8

// defaultKey names a run by its content, which digest covers together with the
// suite, machine, revision and tree. A ledger knows a file that it already
// holds by this key, so what is hashed here must never change.
func (r *recorder) defaultKey(p *part, digest events.Digest) string {
	facts := append([]string{"whole", p.project, digest.String()}, p.salt...)
	if shards := p.opened.Shard.Count; shards > 0 { // only what all shards have in common
		c := p.sections[0].context
		facts = []string{
			"sharded", p.project, c.Subject.Name, c.Environment.Identity.String(), c.Revision.Key,
			c.Provenance.SubjectTree, r.job.Pipeline, strconv.Itoa(shards),
		}
	}
	if r.opts.backfill != "" { // so that the same results, recorded as usual, make a run that is judged
		facts = append(facts, "backfill")
	}
	text := []byte("benchledger-run-v1\x00")
	for _, fact := range facts {
		text = fmt.Appendf(text, "%d:%s", len(fact), fact)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:keyBytes])
}
