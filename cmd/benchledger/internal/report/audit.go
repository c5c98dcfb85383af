package report

import (
	"cmp"
	"fmt"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/proof"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/projections/runs"
)

// Checkpoint is a signed head of the log.
func Checkpoint(c *proof.Checkpoint) Answer {
	return Answer{JSON: c, verbatim: c.Note, CSV: oneRow("events root public_key note", sheet.Int(c.Events), sheet.Of(c.Root), sheet.Text(c.PublicKey), sheet.Text(c.Note))}
}

// PublicKey is the key that checks checkpoints and proofs.
func PublicKey(key string) Answer {
	return Answer{JSON: map[string]string{"public_key": key}, verbatim: key + "\n", CSV: oneRow("public_key", sheet.Text(key))}
}

// Rebuilt says from how many events the projections were made anew.
func Rebuilt(events uint64) Answer {
	return Answer{
		JSON: map[string]uint64{"events": events}, CSV: oneRow("events", sheet.Int(events)),
		page: oneLine("Rebuilt the projections from %s.", figure.Count(events, "event")),
	}
}

// Verification is a check of the whole log. replayed says that the projections were checked too.
func Verification(v ledger.Verification, replayed bool) Answer {
	problem := v.Mismatch
	if v.Damage != nil {
		problem = v.Damage.Error()
	} else if v.Since != nil {
		problem = cmp.Or(v.Since.Cause, problem)
	}
	if problem == "" && len(v.LostFiles) > 0 {
		problem = lostFile(v.LostFiles[0])
	}
	return Answer{JSON: v, page: func(p *render.Page) { describeVerification(p, v, replayed) }, CSV: soundness(v.OK, v.Events, v.Head, problem)}
}

func soundness(ok bool, events uint64, head fmt.Stringer, problem string) func(*sheet.Writer) {
	return oneRow("ok events head problem", sheet.Bool(ok), sheet.Int(events), sheet.Of(head), sheet.Text(problem))
}

func unreadable(s ledger.Span) string { return "Cannot be read: " + positions(s) + "." }

func describeVerification(p *render.Page, v ledger.Verification, replayed bool) {
	if d := v.Damage; d != nil {
		p.Line(render.Bad, "The log is damaged at position %d: %s.", d.Position, d.Cause)
		someLines(p, render.Bad, v.Damaged, unreadable)
		p.Line(render.Plain, "Nothing more is written until the log is whole, and its files are left as they are.")
		p.Line(render.Plain, "With a backup, 'benchledger restore DIR' mends it in place.")
		p.Line(render.Plain, "Without one, 'benchledger salvage NEW' saves all else into a new ledger, and names what is lost.")
		return
	}
	switch s := v.Since; {
	case s == nil:
		p.Line(render.Good, "The log is sound: %s in %s.", figure.Count(v.Events, "event"), figure.Count(v.Entries, "entry"))
	case s.Extends:
		p.Line(render.Good, "The log is sound, and extends the checkpoint: its first %s are unchanged, and %d came since.", figure.Count(s.Events, "event"), v.Events-s.Events)
	default:
		p.Line(render.Bad, "The log agrees with its own hashes, but %s.", s.Cause)
	}
	if v.Mismatch != "" {
		p.Line(render.Bad, "The projections differ from a replay: %s. 'benchledger rebuild' mends them.", v.Mismatch)
	} else if replayed {
		p.Line(render.Good, "The projections equal a replay, row for row.")
	}
	someLines(p, render.Bad, v.LostFiles, lostFile)
	if len(v.LostFiles) > 0 {
		p.Line(render.Plain, "'benchledger restore DIR' brings private files back from a backup.")
	}
	p.Fact("head", v.Head.String())
}

// Proof is what the check of a proof found. OK is false too while the signer is unconfirmed.
type Proof struct {
	OK      bool   `json:"ok"`
	Problem string `json:"problem,omitzero"`
	// Events and Head are the size and the root of the checkpoint.
	Events uint64        `json:"events"`
	Head   events.Digest `json:"head"`
	*proof.Shown
	*ledger.ReplayedContest
}

// Answer says whether the proof holds, and what it shows.
func (c Proof) Answer() Answer {
	s := cmp.Or(c.Shown, &proof.Shown{})
	return Answer{JSON: c, page: c.page, CSV: oneRow("ok run verdict events problem",
		sheet.Bool(c.OK), sheet.Text(s.Run), sheet.Text(s.Verdict), sheet.Int(len(s.Records)), sheet.Text(c.Problem))}
}

func (c Proof) page(p *render.Page) {
	switch {
	case c.Shown == nil:
		p.Line(render.Bad, "Rejected: %s.", c.Problem)
		return
	case c.Contest != "":
		c.contestPage(p)
		return
	case c.OK:
		p.Line(render.Good, "The proof holds: all of run %s, as it was when it closed, is in a log of %s.", c.Run, figure.Count(c.Events, "event"))
	default:
		p.Line(render.Warn, "The proof of run %s agrees with the key that it names, but %s.", c.Run, c.Problem)
	}
	p.Fact("signed by", c.Checkpoint.PublicKey)
	p.Fact("project", events.Untoken(c.Project))
	last := &c.Records[len(c.Records)-1]
	p.Fact("closed", fmt.Sprintf("%s by %s, position %d", Moment(last.Time), last.Author, last.Position))
	if c.Kind != runs.Judged {
		for _, fault := range c.Faults {
			p.Fact("fault", fault.Text())
		}
		p.Line(render.Plain, "It has %s, which --events prints. A measured run has no verdict of its own: that depends on other runs.", figure.Count(c.Results, "result"))
		if c.Unsealed {
			p.Line(render.Warn, "The run still lacked shards.")
		}
		loggedChecks(p, c.Checks)
		p.Line(render.Plain, "A shard, result or decision that was sent after position %d is not in the proof.", last.Position)
		return
	}
	p.Fact("spec", c.Started.Spec)
	p.Fact("implementation", c.Started.Implementation)
	p.Fact("submission", c.Started.Submission)
	p.Fact("machine", c.Started.Machine)
	p.Fact("bundle", c.Started.Bundle.ID)
	p.Fact("verdict", Verdict(c.Verdict).Text)
	pointTables(p, c.Points)
	loggedChecks(p, c.Checks)
}

func (c Proof) contestPage(p *render.Page) {
	if c.OK {
		p.Line(render.Good, "The proof holds: these standings follow from all of contest %s in a log of %s.", c.Contest, figure.Count(c.Events, "event"))
	} else {
		p.Line(render.Warn, "The proof of contest %s agrees with the key that it names, but %s.", c.Contest, c.Problem)
	}
	if c.Rules.Closed() {
		p.Line(render.Plain, "The final seeds come from the secret whose hash the contest opened with, and the final runs used them.")
	}
	p.Fact("signed by", c.Checkpoint.PublicKey)
	p.Fact("project", events.Untoken(c.Project))
	p.Fact("last event", Moment(c.Records[len(c.Records)-1].Time))
	ContestFacts(c.Rules, p.Fact)
	contestStandingsPage(p, &c.Standings)
}
