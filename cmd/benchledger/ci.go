package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/forge"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/projections/analysis/methods"
	"github.com/benchledger/benchledger/runners"
)

// ciJob is one run of the command ci.
type ciJob struct {
	*app
	flags                   checkFlags
	data                    dataBranch
	line, handOver, summary string
	shards                  int

	service *forge.Job
	clone   *runners.Clone
	// onBranch says that the history is on the data branch, and not on a server.
	onBranch bool
	// began is the log's position before the job's own events.
	began uint64
	// caveats say what is wrong with the history that the job judges by.
	caveats []string
}

func (a *app) ciCommand() *cobra.Command {
	j := &ciJob{app: a}
	cmd := &cobra.Command{
		Use:   "ci [PATH... | -- CMD...]",
		Short: "Do a CI job's whole work: pull, measure, decide, comment and push",
		Long: `Pull the history from its branch, deepen a shallow clone as far as is needed, and
do what "check" does. Then write the job's summary, and keep one comment on the pull
request up to date. On the default branch, if $CI is set, record the run and push it.
With a server, that takes the place of the branch. With no argument, the command is
the one under [measure] in benchledger.toml. 'benchledger init ci' writes a workflow.

To split a suite, give each measuring job --shard and --hand-over, and a last job
their files. Files of harness output are shards too, with --shards.

Exit status: as for "check". A comment that cannot be posted never changes it.`,
		Example: `  benchledger ci -- go test -run '^$' -bench . -count 6 ./...
  benchledger ci results.json
  benchledger ci --shard 2/4 --hand-over shard-2.bl -- ./bench.sh 2 4
  benchledger ci shard-*.bl`,
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash > 0 || dash == len(args) || (j.line != "" && len(args) > 0) {
				return errors.New(`give files, or "--" and a command, or --command`)
			}
			return nil
		},
	}
	j.flags.harness.register(cmd)
	j.flags.confirm.register(cmd)
	j.flags.policy.register(cmd, methods.HistoryMethods())
	j.data.register(cmd)
	f := cmd.Flags()
	f.StringVar(&j.line, "command", "", `measure by this line of `+"`SHELL`"+`, in place of "--" and a command`)
	f.StringVar(&j.handOver, "hand-over", "", "decide nothing, and write the results to `FILE` for the job that does")
	f.IntVar(&j.shards, "shards", 0, "each file is one of `N` shards, so that a lost one is noticed")
	f.StringVar(&j.summary, "summary", "", "also add the report, as Markdown, to `FILE` (default: $GITHUB_STEP_SUMMARY)")
	return a.command(cmd, func(ctx context.Context, args []string) error {
		j.service = forge.Detect(os.Getenv)
		j.data.env = j.service.Withhold()
		if j.service.Upstream != "" && !f.Changed("remote") {
			j.data.remote = j.service.Upstream
		}
		isCommand := cmd.ArgsLenAtDash() == 0 || len(args) == 0
		if j.line != "" {
			args = runners.SplitLine(j.line)
		}
		checked, err := j.decide(ctx, args, isCommand)
		if j.handOver != "" {
			return err
		}
		return j.publish(ctx, checked, err)
	})
}

// decide returns nil after a hand-over.
func (j *ciJob) decide(ctx context.Context, args []string, isCommand bool) (_ *report.Checked, err error) {
	options, err := j.flags.policy.resolve(ctx, j.app)
	if err == nil {
		err = j.prepare(ctx)
	}
	if err != nil {
		return nil, err
	}
	restore, err := j.checkout.HideLogins(ctx)
	defer func() { err = errors.Join(err, restore()) }()
	switch {
	case err != nil:
		return nil, err
	case j.shards != 0 && (isCommand || j.flags.harness.shard != "" || j.handOver != ""):
		return nil, errors.New("--shards is for the files of all measuring jobs; give each of those --shard")
	case isCommand && j.clone.LacksChange:
		return nil, errors.New("the job has checked out the request's target and not its change, so it would pass anything; run it on the event pull_request")
	case !isCommand && j.flags.confirm.mode == "always" && !anyHandOver(args):
		return nil, errNothingToConfirm
	case j.handOver != "":
		return nil, j.writeHandOver(ctx, args, isCommand, options)
	case !isCommand && (j.shards != 0 || anyHandOver(args)):
		return j.checkShards(ctx, args, options)
	}
	return j.checkOutput(ctx, args, isCommand, &j.flags, options)
}

// prepare gets the history and the commits that the gate needs.
func (j *ciJob) prepare(ctx context.Context) (err error) {
	p, err := j.locate(ctx)
	if err == nil {
		_, err = j.findCheckout(ctx)
	}
	if err == nil {
		j.clone, err = runners.OpenClone(ctx, j.flags.harness.options)
	}
	if err != nil {
		return err
	}
	if j.service.Project != "" && !p.projectChosen {
		p.project = events.Token(j.service.Project)
	}
	j.flags.record, j.flags.harness.options.Base, j.flags.confirm.fallback = j.clone.Lands && j.handOver == "", j.clone.Base, j.clone.Parent()
	if j.clone.Unasked && j.handOver == "" {
		j.say("note", "this is no CI job, so nothing is recorded or pushed; set CI=true if it is one")
	}
	j.onBranch = p.server == ""
	if j.onBranch {
		pulled, err := j.pull(ctx, &j.data)
		if err != nil {
			return err
		}
		j.caveats = pulled.Warnings
	}
	measured, err := j.measuredRevisions(ctx)
	if errors.Is(err, ledger.ErrUnauthorized) && os.Getenv("BENCHLEDGER_TOKEN") == "" && !j.clone.Lands { // as in a fork's job
		j.caveat("note", "the job has no token for the server, so it goes without its history")
		p.server = ""
		p.store, err = j.defaultStore(ctx)
	}
	if err != nil {
		return err
	}
	if err := j.clone.Deepen(ctx, j.data.remote, j.data.env, measured); err != nil {
		j.caveat("warning", fmt.Sprint("the clone could not be deepened: ", err))
	}
	return nil
}

func (j *ciJob) caveat(kind, text string) {
	j.say(kind, "%s", text)
	j.caveats = append(j.caveats, text)
}

// measuredRevisions returns those of the latest runs, and notes where the log ends.
func (j *ciJob) measuredRevisions(ctx context.Context) (map[string]bool, error) {
	const latest = 1000
	measured := map[string]bool{}
	all, err := call(ctx, j.app, false, func(ctx context.Context, l ledger.API) (_ []ledger.RunSummary, err error) {
		j.began, err = l.Position(ctx, ledger.AsOf{})
		if err != nil {
			return nil, err
		}
		return l.Runs(ctx, ledger.Scope{Project: j.place.project}, ledger.RunFilter{Limit: latest})
	})
	for _, run := range all {
		if !run.Paired && !run.Unlanded {
			measured[run.Revision.Key] = true
		}
	}
	if errors.Is(err, ledger.ErrNoLedger) {
		err = nil
	}
	return measured, err
}

// publish tells everyone of the decision, or of the failure that left none: an earlier pass must not stay in the comment.
func (j *ciJob) publish(ctx context.Context, checked *report.Checked, failure error) error {
	if errors.Is(failure, errInterrupted) {
		return failure
	}
	news := report.Comment{Failure: failure, Job: j.service.URL, Of: j.subject(ctx), Caveats: j.caveats, OnBranch: j.onBranch, Branch: j.data.hints()}
	if failure == nil {
		news.Checked = checked
		failure = j.print(checked.Answer(j.hints()))
	}
	if j.flags.record && j.onBranch && ledger.Exists(j.place.store) {
		// A build that changes a tracked file must not cost the history its run. What was private before the job stays so.
		pushed, err := j.push(ctx, &j.data, workflow.PushOptions{All: true, After: j.began})
		if err == nil && pushed.Refused() {
			err = errors.New("it contradicts the branch")
		}
		if err != nil {
			news.Unpublished = fmt.Errorf("the run could not be pushed, so the history lacks it: %w", err)
			j.say("error", "%v", news.Unpublished)
		}
	}
	j.tell(ctx, news.Of, news.Markdown(j.sharedHints()))
	if failure != nil {
		return failure
	}
	return cmp.Or(decisionExits[checked.Decision], exitIf(news.Unpublished != nil, exitError))
}

// sharedHints are for readers at other computers, to whom the job's store means nothing.
func (j *ciJob) sharedHints() (h report.Hints) {
	if j.place != nil && j.place.server != "" {
		h = append(h, "--server", events.SafeURL(j.place.server))
	}
	if j.projectFlag != "" {
		h = append(h, "--project", j.projectFlag)
	}
	return h
}
