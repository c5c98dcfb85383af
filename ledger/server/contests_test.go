package server

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"

	"github.com/benchledger/benchledger/ledger"
)

const jobReport = `{"type":"job.reported","contest":"c","entrant":"ann","submission":1,"machine":"arena","round":1,"state":"build-failed"}`

func solutionArchive() string {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	w := tar.NewWriter(zipper)
	return must(&packed, errors.Join(w.WriteHeader(&tar.Header{Name: "fherma.toml"}), w.Close(), zipper.Close())).String()
}

// addContests opens "c" and "ending", and publishes "past". It returns the hash of published code, and the lease of a job of "c".
func (s *site) addContests(project string) (published, lease string) {
	secret := must(s.ledger.PutPrivate(background, project, bytes.Repeat([]byte{1}, 32)))
	s.add(project, `{"type":"spec.declared","spec":"echo@1.0.0","signature":"kernel echo<N: u32>(%a: tensor<N x u8>) -> %b: u8"}`)
	for _, name := range []string{"c", "ending", "past"} {
		s.add(project, fmt.Sprintf(`{"type":"contest.opened","contest":%q,"spec":"echo@1.0.0","category":"latency","machines":["arena"],"submissions_per_hour":9,`+
			`"seeds_commitment":"%s","bundle":{"id":"b2"},"archive":"%[2]s","plan":[{"point":{"N":1},"seeds":[1]}]}`, name, secret))
		published = must(s.ledger.Submit(background, project, ledger.Entry{Contest: name, Entrant: "ann", Key: "k", Archive: []byte(name)})).Archive.String()
	}
	must(s.ledger.CloseContest(background, project, "past"))
	s.add(project, `{"type":"contest.published","contest":"past"}`)
	return published, must(s.ledger.TakeJob(background, ledger.JobQueue{Project: project, Contest: "c", Machine: "arena"})).Lease
}
