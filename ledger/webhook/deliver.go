package webhook

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"os"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/go-json-experiment/json"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/folder"
	"github.com/benchledger/benchledger/projections/feed"
)

const (
	// Waits between attempts double from the first to the longest.
	firstWait, longestWait = 250 * time.Millisecond, 5 * time.Minute
	// refusalsInTurn is how often a message is refused before later ones may overtake it.
	refusalsInTurn = 3
	// readAhead bounds the messages that are held at once.
	readAhead = 64
)

// message is the events that one request stands for.
type message []*feed.Event

// before is the cursor that the message follows.
func (m message) before() feed.Cursor {
	return feed.Cursor{Position: m[0].Cursor.Position, Index: m[0].Cursor.Index - 1}
}

// delivery is a sender at work.
//
// No status tells a bad message from a bad address: Mattermost answers 400 to both. So a
// message is given up only if the endpoint takes a later one, and then refuses this one again.
type delivery struct {
	*Sender
	source Source
	log    *slog.Logger

	// done is the cursor up to which all is settled, and sent has the events beyond it that were taken.
	done feed.Cursor
	sent map[feed.Cursor]bool
	// queue follows done, and ends at queued.
	queue  []message
	queued feed.Cursor
	// gathered is the last message that has waited for the rest of its commit.
	gathered feed.Cursor

	// refusals counts those of the first message, and probed is how far later ones have been offered.
	refusals int
	probed   feed.Cursor
	// overtaken is the message that the endpoint took out of turn, if it has answered ever since.
	overtaken feed.Cursor
	lastPost  time.Time
}

// Run delivers until ctx ends. A failure is logged, and tried again.
func (s *Sender) Run(ctx context.Context, l Source, log *slog.Logger) {
	d := &delivery{Sender: s, source: l, log: log.With("webhook", s.endpoint.Name), sent: map[feed.Cursor]bool{}}
	for step := d.resume; ctx.Err() == nil; step = d.advance {
		pauses := &backoff.ExponentialBackOff{InitialInterval: firstWait, MaxInterval: longestWait, Multiplier: 2}
		_, _ = backoff.Retry(ctx, func() (struct{}, error) { // it fails only when ctx ends
			err := step(ctx)
			s.failing.Store(err != nil)
			return struct{}{}, err
		}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, wait time.Duration) {
			log := d.log
			if len(d.queue) > 0 {
				log = log.With("event", d.queue[0][0].ID, "cursor", d.queue[0][0].Cursor.String())
			}
			log.Warn("delivery failed", "error", err.Error(), "retry_in", wait)
		}))
	}
}

func (d *delivery) resume(ctx context.Context) (err error) {
	if err := d.Begin(ctx, d.source); err != nil {
		return err
	}
	d.done, err = d.cursor()
	return err
}

// advance makes one attempt at the first message, or waits until there is one.
func (d *delivery) advance(ctx context.Context) (err error) {
	if len(d.queue) == 0 {
		d.queue, d.queued, err = d.read(ctx, d.done)
		if err != nil || len(d.queue) > 0 {
			return err
		}
		d.done = d.queued
		return d.await(ctx)
	}
	first := d.queue[0]
	if wait := d.gathering(first); wait > 0 && first[0].Cursor != d.gathered {
		d.queue, d.gathered = nil, first[0].Cursor
		return sleep(ctx, wait)
	}
	err = d.post(ctx, first)
	switch {
	case err == nil:
		return d.settle()
	case !isRefusal(err):
		d.refusals, d.overtaken = 0, feed.Cursor{}
		return err
	case first[0].Cursor.Compare(d.overtaken) < 0:
		return d.passOver(first, err)
	}
	d.refusals++
	if d.refusals < refusalsInTurn {
		return err
	}
	return d.probe(ctx, first, err)
}

// probe offers later messages, going round them a stretch at a time. Unless one is taken, it returns the refusal.
func (d *delivery) probe(ctx context.Context, refused message, refusal error) error {
	for _, from := range []feed.Cursor{d.probed, refused[0].Cursor} {
		if from.Compare(refused[0].Cursor) < 0 {
			continue
		}
		later, reached, err := d.read(ctx, from)
		if err != nil {
			return err
		}
		offered := false
		for _, m := range later {
			if d.together(m[0], refused[0]) {
				continue
			}
			err := d.post(ctx, m)
			if err == nil {
				d.markSent(m)
				d.queue, d.overtaken = nil, m[0].Cursor
				return nil
			}
			if !isRefusal(err) {
				return err
			}
			d.probed, offered = m[0].Cursor, true
		}
		if offered {
			d.probed = reached
			break
		}
	}
	return refusal
}

func (d *delivery) markSent(m message) {
	for _, e := range m {
		d.sent[e.Cursor] = true
	}
}

// settle moves past the first message.
func (d *delivery) settle() error {
	d.markSent(d.queue[0])
	d.queue, d.done, d.refusals, d.probed = d.queue[1:], d.queued, 0, feed.Cursor{}
	if len(d.queue) > 0 {
		d.done = d.queue[0].before()
	}
	maps.DeleteFunc(d.sent, func(c feed.Cursor, _ bool) bool { return c.Compare(d.done) <= 0 })
	return d.save(d.done)
}

// passOver keeps a message's events, as JSON Lines, before it moves past them.
func (d *delivery) passOver(m message, refusal error) error {
	var lines []byte
	for _, e := range m {
		line, err := json.Marshal(e, json.Deterministic(true))
		if err != nil {
			return err
		}
		lines = append(append(lines, line...), '\n')
	}
	file, err := os.OpenFile(d.refusedFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, folder.FileMode)
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	if err := cmp.Or(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	d.passedOver.Add(uint64(len(m)))
	d.log.Error("passed over, since the endpoint takes later events and refuses this one",
		"event", m[0].ID, "cursor", m[0].Cursor.String(), "events", len(m), "error", refusal.Error(), "kept_in", d.refusedFile)
	return d.settle()
}

var errEnough = errors.New("enough events were read")

// read returns the first messages after a cursor, without waiting, and the cursor up to which it has looked.
func (d *delivery) read(ctx context.Context, from feed.Cursor) (all []message, reached feed.Cursor, err error) {
	reached = from
	o := ledger.WatchOptions{Filter: d.endpoint.Filter, From: &from, NoFollow: true, Reached: moving(&reached)}
	err = d.source.Watch(ctx, o, func(e *feed.Event) error {
		if d.sent[e.Cursor] {
			return nil
		}
		for i, m := range all {
			if d.together(m[0], e) {
				all[i] = append(m, e)
				return nil
			}
		}
		if len(all) == readAhead {
			reached = message{e}.before()
			return errEnough
		}
		all = append(all, message{e})
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		return nil, from, err
	}
	return all, reached, nil
}

// await returns once there is an event to read.
func (d *delivery) await(ctx context.Context) error {
	if len(d.sent) > 0 { // or a restart would send again what went out of turn
		if err := d.save(d.done); err != nil {
			return err
		}
		clear(d.sent)
	}
	d.failing.Store(false)
	o := ledger.WatchOptions{Filter: d.endpoint.Filter, From: new(d.done), Reached: moving(&d.done)}
	if err := d.source.Watch(ctx, o, func(*feed.Event) error { return errEnough }); !errors.Is(err, errEnough) {
		return err
	}
	return nil
}

func moving(cursor *feed.Cursor) func(feed.Cursor) error {
	return func(c feed.Cursor) error {
		*cursor = c
		return nil
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
