package server

import (
	"net/http"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/wire"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/projections/contests"
	"github.com/benchledger/benchledger/runners/bundle"
)

// contestRoutes are those beside the queries. Opening, rejudging and publishing are events that an admin appends.
func contestRoutes() []route {
	const post, contest, files = http.MethodPost, wire.ContestPath, wire.ProjectPath + "/private-files"
	bytes := content{media: wire.Bytes}
	return []route{
		{id: "submit", method: http.MethodPut, path: contest + "/submissions/{key}", role: ledger.RoleEntrant, maxBody: bundle.MaxSubmissionBytes, verbatim: true, handler: answering(submit, bytes),
			summary: "Submit a solution, as a gzipped tar archive, under a new key of your own"},
		{id: "closeContest", method: post, path: contest + "/close", role: ledger.RoleAdmin, handler: plain(closeContest),
			summary: "End submissions, and reveal the final seeds"},
		{id: "disqualify", method: post, path: contest + "/entrants/{entrant}/disqualify", role: ledger.RoleAdmin, handler: correcting(disqualify),
			summary: "Take an entrant out of the ranking"},
		{id: "takeJob", method: post, path: contest + "/take", role: ledger.RoleJudge, handler: answering(takeJob),
			summary: "Take the next job for a machine"},
		{id: "renewJob", method: post, path: contest + "/renew", role: ledger.RoleJudge, handler: taking(renewJob),
			summary: "Keep a job, or give it back"},
		{id: "reportJob", method: post, path: contest + "/report", role: ledger.RoleJudge, handler: answering(reportJob, eventForms...),
			summary: "Append a job's run and its report"},
		{id: "putPrivateFile", method: post, path: files, role: ledger.RoleJudge, maxBody: ledger.MaxPrivateBytes, verbatim: true, handler: answering(putPrivate, bytes),
			summary: "Keep a file beside the log, for a contest's event to name"},
		{id: "getPrivateFile", method: http.MethodGet, path: files + "/{sha256}", role: ledger.RoleRead, handler: downloading(getPrivate),
			summary: "Download code, a build's messages or a bundle, if the caller may see it"},
	}
}

func submit(c *call) (wire.Params, func() (contests.Submission, error)) {
	var e ledger.Entry
	return wire.Params{wire.Text("entrant", &e.Entrant, "The entrant's name, which only an admin may choose")}, func() (contests.Submission, error) {
		e.Contest, e.Key, e.Archive = c.values["contest"], c.values["key"], c.body
		if err := bundle.CheckSubmission(e.Archive); err != nil {
			return contests.Submission{}, wire.Problemf(wire.BadInput, "the request's body: %v", err)
		}
		return c.ledger.Submit(c.ctx, c.scope.Project, e)
	}
}

func closeContest(c *call) (wire.Receipt, error) {
	return c.writer(false).answer(c.ledger.CloseContest(c.ctx, c.scope.Project, c.values["contest"]))
}

func disqualify(c *call, r *reason) (*workflow.Proposal, error) {
	return workflow.Disqualify(c.scope.Project, c.values["contest"], c.values["entrant"], r.Reason), nil
}

func (c *call) jobQueue() (*ledger.JobQueue, wire.Params) {
	q := &ledger.JobQueue{Project: c.scope.Project, Contest: c.values["contest"]}
	return q, wire.Params{wire.Text("machine", &q.Machine, "The judge's machine, which is one of the contest's")}
}

func takeJob(c *call) (wire.Params, func() (ledger.Assignment, error)) {
	q, params := c.jobQueue()
	return params, func() (ledger.Assignment, error) { return c.ledger.TakeJob(c.ctx, *q) }
}

func renewJob(c *call, lease *ledger.Lease) (wire.Params, func() (ledger.Lease, error)) {
	q, params := c.jobQueue()
	return params, func() (ledger.Lease, error) { return *lease, c.ledger.RenewJob(c.ctx, *q, *lease) }
}

func reportJob(c *call) (wire.Params, func() (wire.Receipt, error)) {
	q, params := c.jobQueue()
	return params, func() (wire.Receipt, error) {
		batches, err := c.batches(q.Project)
		if err == nil && len(batches) != 1 {
			err = wire.Problemf(wire.BadInput, "a report is one batch, not %d", len(batches))
		}
		if err == nil {
			err = spendOnWriting(c.ctx, batches...)
		}
		if err != nil {
			return wire.Receipt{}, err
		}
		receipt, err := c.ledger.ReportJob(c.ctx, *q, batches[0])
		c.metrics.count(receipt)
		return c.writer(false).answer(receipt, err)
	}
}

func putPrivate(c *call) (wire.Params, func() (wire.Stored, error)) {
	return nil, func() (wire.Stored, error) {
		hash, err := c.ledger.PutPrivate(c.ctx, c.scope.Project, c.body)
		return wire.Stored{Hash: hash}, err
	}
}

func getPrivate(c *call) (wire.Params, string, func() ([]byte, error)) {
	return nil, c.values["sha256"], func() ([]byte, error) {
		var hash events.Digest
		if err := hash.UnmarshalText([]byte(c.values["sha256"])); err != nil {
			return nil, wire.Problemf(wire.Invalid, "%v", err)
		}
		return c.ledger.Private(c.ctx, c.scope.Project, hash)
	}
}
