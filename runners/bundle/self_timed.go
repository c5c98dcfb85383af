package bundle

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/child"
)

// manifest keeps this order, since some harnesses take the first occurrence of each key.
type manifest struct {
	Point   events.Point             `json:"point"`
	Derived map[string]events.Number `json:"derived"`
	Cases   int                      `json:"cases"`
}

// trial is a case of a solution that times itself.
type trial struct {
	outcome
	dir string
}

// answered reports whether the case has an answer that awaits its ruling.
func (t *trial) answered() bool { return t.verdict == events.Undefined && t.seconds != nil }

// trySelfTimed tries a point's cases under the point-directory protocol.
func (r *runner) trySelfTimed(ctx context.Context, j *judge, seeds []uint64) (outcomes []*outcome, _ error) {
	dirs, err := j.generate(ctx, seeds)
	if err != nil {
		return nil, err
	}
	trials := make([]*trial, len(seeds))
	for i, dir := range dirs {
		trials[i] = &trial{outcome{seed: seeds[i]}, dir}
		if trials[i].metrics.Input, err = digestFiles(dir, "in", j.layout.Arguments); err != nil {
			return nil, err
		}
		outcomes = append(outcomes, &trials[i].outcome)
	}
	if err := r.answer(ctx, j, trials, r.done); err != nil {
		return nil, err
	}
	trials, dirs = slices.DeleteFunc(trials, func(t *trial) bool { return !t.answered() }), nil
	for _, t := range trials {
		dirs = append(dirs, t.dir)
	}
	if err := j.expect(ctx, dirs); err != nil {
		return nil, err
	}
	rulings, err := j.verify(ctx, dirs)
	for i, ruling := range rulings {
		trials[i].rule(ruling)
	}
	return outcomes, err
}

// earlyEnd is a process of the solution that ended before it had answered all of its cases.
type earlyEnd struct {
	open []*trial
	// suspect is the likeliest cause among them; if certain, the others need no trial of their own.
	suspect *trial
	certain bool
	note    string
}

// answer starts the solution as often as it takes to settle every case. Each early end loses a
// case. If it is unclear which, each open case is tried alone, so that no innocent one is lost.
func (r *runner) answer(ctx context.Context, j *judge, trials []*trial, done int) error {
	for len(trials) > 0 {
		m, err := r.start(ctx, j, trials, done)
		if err != nil || m == nil {
			return err
		}
		done += len(trials) - len(m.open)
		if m.certain || len(m.open) == 1 {
			m.suspect.reject(events.Lost, "%s", m.note)
			trials, done = slices.DeleteFunc(m.open, func(t *trial) bool { return t == m.suspect }), done+1
			continue
		}
		for i, t := range m.open {
			if err := r.answer(ctx, j, []*trial{t}, done+i); err != nil {
				return err
			}
		}
		if !slices.ContainsFunc(m.open, func(t *trial) bool { return t.verdict == events.Lost }) {
			m.suspect.reject(events.Lost, "%s (but not when the case was tried alone)", m.note)
		}
		return nil
	}
	return nil
}

// start runs the solution once, and takes the answers that it gave.
func (r *runner) start(ctx context.Context, j *judge, trials []*trial, done int) (*earlyEnd, error) {
	dir, root, remove, err := r.stage(j, manifest{j.point, j.layout.Derived, len(trials)})
	if err != nil {
		return nil, err
	}
	defer remove()
	for i, t := range trials {
		if err := copyTensors(filepath.Join(t.dir, "in"), filepath.Join(dir, "cases", caseName(i)), j.layout.Arguments); err != nil {
			return nil, err
		}
	}
	clock := newCaseClock(root, len(trials), j.limits, func(rows int) { r.Progress(done+rows, r.Cases()) })
	wait, err := child.Start(ctx, r.solver.command(r.solution.run, dir), r.solver.limited(j.limits.memory, clock.overdue))
	if err != nil {
		return nil, err
	}
	end := wait()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	rows, unreadable := readRows(root, len(trials))
	if end.TookTooMuch() {
		clear(rows) // memory is sampled, so the case that took it may have been answered since
	}
	if err := j.takeAnswers(root, trials, rows, end); err != nil {
		return nil, err
	}
	m := j.findEarlyEnd(root, trials, rows, end, unreadable)
	if m == nil && !end.Clean() {
		r.Warn(r.env.note(fmt.Sprintf("point %s: after its last case, %s", j.signature.PointName(j.point), j.howItEnded(end))))
	}
	return m, nil
}

func caseName(i int) string { return fmt.Sprintf("%06d", i) }

func answerName(i int, t events.Tensor) string { return filepath.Join("out", caseName(i), fileName(t)) }

func (j *judge) howItEnded(end child.Ending) string {
	return "the solution " + describe(end, j.limits.perCase, j.limits.memory) + likelyCause(end.Output)
}

// takeAnswers deals with the cases that have a row.
func (j *judge) takeAnswers(root *os.Root, trials []*trial, rows []*row, end child.Ending) error {
	var claimed float64
	for _, row := range rows {
		if row != nil && row.Seconds != nil {
			claimed += max(0, *row.Seconds)
		}
	}
	for i, row := range rows {
		if row == nil {
			continue
		}
		t := trials[i]
		t.metrics.Reported = row.numbers
		if row.Status != "ok" {
			t.reject(events.Lost, "the solution reported %.40q%s", row.Status, likelyCause(slices.DeleteFunc([]string{row.Note}, isEmpty)))
			continue
		}
		switch err := j.takeAnswer(root, i, t); {
		case err != nil:
			return err
		case t.verdict != events.Undefined:
		case row.Seconds == nil || *row.Seconds <= 0:
			t.reject(events.Failed, "the reported time is not a number above zero")
		case claimed > end.Wall.Seconds():
			t.reject(events.Failed, "the reported times add up to %.4g s, but the process ran for only %.4g s", claimed, end.Wall.Seconds())
		case *row.Seconds > j.limits.perCase.Seconds():
			t.reject(events.Lost, "the solution took %.4g s (the limit is %v)", *row.Seconds, j.limits.perCase)
		default:
			t.seconds = row.Seconds
		}
	}
	return nil
}

func isEmpty(s string) bool { return s == "" }

// takeAnswer copies a case's results out of the solution's reach.
func (j *judge) takeAnswer(root *os.Root, i int, t *trial) (err error) {
	for _, result := range j.layout.Results {
		file, size, fault := openAnswer(root, answerName(i, result))
		if fault != nil {
			t.reject(events.Lost, "no output: %v", fault)
			return nil
		}
		if size != result.Size() {
			t.reject(events.Failed, "wrong answer: %s has %d bytes, not %d", fileName(result), size, result.Size())
			return file.Close()
		}
		if err := errors.Join(writeFile(tensorPath(t.dir, "out", result), 0o644, io.LimitReader(file, size)), file.Close()); err != nil {
			return err
		}
	}
	t.metrics.Output, err = digestFiles(t.dir, "out", j.layout.Results)
	return err
}

// findEarlyEnd deals with the cases that have no row, and returns nil if there are none.
func (j *judge) findEarlyEnd(root *os.Root, trials []*trial, rows []*row, end child.Ending, unreadable error) *earlyEnd {
	m := &earlyEnd{note: j.howItEnded(end)}
	var unwritten []*trial
	for i, t := range trials {
		if rows[i] != nil {
			continue
		}
		m.open = append(m.open, t)
		if slices.ContainsFunc(j.layout.Results, func(result events.Tensor) bool {
			_, err := root.Lstat(answerName(i, result))
			return err != nil
		}) {
			unwritten = append(unwritten, t)
		}
	}
	if m.open == nil {
		return nil
	}
	switch {
	case end.Clean() && unreadable != nil:
		m.note = unreadable.Error() + likelyCause(end.Output)
	case end.Clean():
		m.note = "the solution exited without reporting this case" + likelyCause(end.Output)
	}
	// A sound results.json, with no answers beyond its rows, shows how far the solution got.
	m.certain = unreadable == nil && !end.TookTooMuch() && (end.Clean() || len(unwritten) == len(m.open))
	switch {
	case m.certain:
		m.suspect = m.open[0]
	case unwritten != nil:
		m.suspect = unwritten[0]
	default:
		m.suspect = m.open[len(m.open)-1]
	}
	return m
}
