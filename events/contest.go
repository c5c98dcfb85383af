package events

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
)

// The types of a contest's events.
const (
	TypeContestOpened       Type = "contest.opened"
	TypeContestRejudged     Type = "contest.rejudged"
	TypeContestClosed       Type = "contest.closed"
	TypeContestPublished    Type = "contest.published"
	TypeSubmissionReceived  Type = "submission.received"
	TypeJobReported         Type = "job.reported"
	TypeEntrantDisqualified Type = "entrant.disqualified"
)

func init() {
	register[ContestOpened](1)
	register[ContestRejudged](1)
	register[ContestClosed](1)
	register[ContestPublished](1)
	register[SubmissionReceived](1)
	register[JobReported](1)
	register[EntrantDisqualified](1)
}

// ContestEvent is an event of a contest. Those of its runs are not: [RunStarted.Contest] ties them to it.
type ContestEvent interface {
	Body
	InContest() string
}

// OfContest names the contest of an event.
type OfContest struct {
	Contest string `json:"contest"`
}

// InContest implements [ContestEvent].
func (e *OfContest) InContest() string { return e.Contest }

// Judging is what a contest's entries are judged by.
type Judging struct {
	Bundle Bundle `json:"bundle"`
	// Archive is the hash of the private file that holds the bundle.
	Archive Digest `json:"archive"`
	// Plan has the public seeds. The finals have as many at each point, from [FinalSeeds].
	Plan []Sample `json:"plan"`
}

func (j *Judging) checkJudging(r *rules) {
	j.Bundle.check(r)
	r.require("archive", !j.Archive.IsZero())
	r.require("plan", len(j.Plan) > 0)
	checkPlan(r, j.Plan)
	for i, sample := range j.Plan {
		if j.Bundle.Accept.Judge(0, len(sample.Seeds)) == Undefined {
			r.failf(fmt.Sprintf("plan[%d]", i), "has fewer seeds than the bar needs, so nobody could be ranked")
		}
	}
}

// maxContestMachines bounds a contest's machines.
const maxContestMachines = 64

// ContestOpened pins a contest's rules.
type ContestOpened struct {
	OfContest
	Spec     string   `json:"spec"`
	Category Category `json:"category"`
	Machines []string `json:"machines"`
	// Deadline, unless it is zero, is when the ledger stops taking submissions, by its own clock.
	Deadline Time `json:"deadline,omitzero"`
	// PerHour is how many submissions an entrant may make in any hour.
	PerHour uint64 `json:"submissions_per_hour"`
	// Commitment is the SHA-256 of the secret that [ContestClosed] reveals. Until then that is a private file.
	Commitment Digest `json:"seeds_commitment"`
	Judging
}

// Type returns [TypeContestOpened].
func (*ContestOpened) Type() Type { return TypeContestOpened }

func (e *ContestOpened) check(r *rules) {
	r.token("contest", e.Contest)
	r.token("spec", e.Spec)
	oneOf(r, "category", e.Category, Latency, Offline)
	r.require("machines", len(e.Machines) > 0)
	if len(e.Machines) > maxContestMachines {
		r.failf("machines", "lists more than %d", maxContestMachines)
		return
	}
	for i, machine := range e.Machines {
		r.name("machines", machine)
		if slices.Contains(e.Machines[:i], machine) {
			r.failf("machines", "lists %.80q twice", machine)
		}
	}
	r.optionalTime("deadline", e.Deadline)
	r.require("submissions_per_hour", e.PerHour > 0)
	r.require("seeds_commitment", !e.Commitment.IsZero())
	e.checkJudging(r)
}

// ContestRejudged starts another round, in which every submission is judged again. Earlier rounds stop counting.
type ContestRejudged struct {
	OfContest
	// Round counts from 1, which the opening starts.
	Round uint64 `json:"round"`
	Judging
	Reason string `json:"reason,omitzero"`
}

// Type returns [TypeContestRejudged].
func (*ContestRejudged) Type() Type { return TypeContestRejudged }

func (e *ContestRejudged) check(r *rules) {
	r.token("contest", e.Contest)
	r.require("round", e.Round > 0)
	e.checkJudging(r)
	r.optionalText("reason", e.Reason)
}

// ContestClosed ends submissions, and reveals the secret of the final seeds.
type ContestClosed struct {
	OfContest
	Secret Digest `json:"seeds_secret"`
}

// Type returns [TypeContestClosed].
func (*ContestClosed) Type() Type { return TypeContestClosed }

func (e *ContestClosed) check(r *rules) {
	r.token("contest", e.Contest)
	r.require("seeds_secret", !e.Secret.IsZero())
}

// FinalSeeds derives n different seeds from a contest's secret. Each is the first four bytes, little-endian,
// of the SHA-256 of the text "SECRET|i", for i from 0 on, since every generator takes 32 bits.
func FinalSeeds(secret Digest, n int) (seeds []uint64) {
	seen := map[uint64]bool{}
	for i := 0; len(seeds) < n; i++ {
		sum := sha256.Sum256(fmt.Appendf(nil, "%s|%d", secret, i))
		if seed := uint64(binary.LittleEndian.Uint32(sum[:])); !seen[seed] {
			seeds, seen[seed] = append(seeds, seed), true
		}
	}
	return seeds
}

// ContestPublished lets every reader see the entrants' code.
type ContestPublished struct{ OfContest }

// Type returns [TypeContestPublished].
func (*ContestPublished) Type() Type { return TypeContestPublished }

func (e *ContestPublished) check(r *rules) { r.token("contest", e.Contest) }

// SubmissionReceived is code that an entrant sent. The ledger numbers an entrant's submissions from 1.
type SubmissionReceived struct {
	OfContest
	Entrant string `json:"entrant"`
	// Key is the sender's own, so that a submission which is sent again counts once.
	Key string `json:"key"`
	// Archive is the hash of the private file that holds the code.
	Archive Digest `json:"archive"`
}

// Type returns [TypeSubmissionReceived].
func (*SubmissionReceived) Type() Type { return TypeSubmissionReceived }

func (e *SubmissionReceived) check(r *rules) {
	r.token("contest", e.Contest)
	r.name("entrant", e.Entrant)
	r.token("key", e.Key)
	r.require("archive", !e.Archive.IsZero())
}

// Job is one submission, to be judged on one machine.
type Job struct {
	Entrant    string `json:"entrant"`
	Submission uint64 `json:"submission"`
	Machine    string `json:"machine"`
	Round      uint64 `json:"round"`
	// Final says that it takes the final seeds.
	Final bool `json:"final,omitzero"`
}

// JobState is how a job stands.
type JobState string

// The states of a job. A judge reports any but the first.
const (
	JobWaiting JobState = "waiting"
	// JobJudged has a finished run.
	JobJudged JobState = "judged"
	// JobUnbuilt says that the code did not build, or is no solution for the contest.
	JobUnbuilt JobState = "build-failed"
	// JobAbandoned says that the bundle failed on it, which never counts against the entrant.
	JobAbandoned JobState = "bundle-failed"
)

// JobResult is how a job ended.
type JobResult struct {
	State JobState `json:"state"`
	Run   string   `json:"run,omitzero"`
	Note  string   `json:"note,omitzero"`
	// Output is the hash of a private file with the build's messages, which may quote the code.
	Output Digest `json:"output,omitzero"`
}

// JobReported ends a job. Only the first report of one is stored.
type JobReported struct {
	OfContest
	Job
	JobResult
}

// Type returns [TypeJobReported].
func (*JobReported) Type() Type { return TypeJobReported }

func (e *JobReported) check(r *rules) {
	r.token("contest", e.Contest)
	r.name("entrant", e.Entrant)
	r.require("submission", e.Submission > 0)
	r.name("machine", e.Machine)
	r.require("round", e.Round > 0)
	oneOf(r, "state", e.State, JobJudged, JobUnbuilt, JobAbandoned)
	if e.State == JobJudged {
		r.runKey(e.Run)
	} else if e.Run != "" {
		r.failf("run", "is only for the state %s", JobJudged)
	}
	r.optionalText("note", e.Note)
}

// EntrantDisqualified takes an entrant out of a contest's ranking, also once it is closed.
type EntrantDisqualified struct {
	OfContest
	Entrant string `json:"entrant"`
	Reason  string `json:"reason"`
}

// Type returns [TypeEntrantDisqualified].
func (*EntrantDisqualified) Type() Type { return TypeEntrantDisqualified }

// Why returns the reason.
func (e *EntrantDisqualified) Why() string { return e.Reason }

func (e *EntrantDisqualified) check(r *rules) {
	r.token("contest", e.Contest)
	r.name("entrant", e.Entrant)
	r.text("reason", e.Reason)
}
