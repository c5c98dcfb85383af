package workflow

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
)

// Caller reaches a ledger for work that takes long. It holds no store between requests, and outlasts a server.
type Caller struct {
	// Connect is called for each request, and what it returns is then closed.
	Connect func(context.Context) (ledger.API, error)
	Warn    func(message string)
}

func (c *Caller) once(ctx context.Context, request func(ledger.API) error) error {
	l, err := c.Connect(ctx)
	if err != nil {
		return err
	}
	return cmp.Or(request(l), l.Close())
}

// ask makes a request until the ledger has answered it.
func (c *Caller) ask(ctx context.Context, request func(ledger.API) error) error {
	pauses := &backoff.ExponentialBackOff{InitialInterval: 200 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 1.5, MaxInterval: 10 * time.Second}
	var warned string
	_, err := backoff.Retry(ctx, func() (none struct{}, _ error) {
		err := c.once(ctx, request)
		if err == nil || ctx.Err() != nil || isAnswer(err) {
			return none, backoff.Permanent(err)
		}
		if warned != err.Error() {
			warned = err.Error()
			c.Warn(warned + "; trying again")
		}
		return none, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0))
	return err
}

func isAnswer(err error) bool {
	answers := []error{ledger.ErrRefused, ledger.ErrForbidden, ledger.ErrUnauthorized, ledger.ErrNotFound, ledger.ErrNoLedger, ledger.ErrInvalid}
	return errors.As(err, new(*events.InputError)) || slices.ContainsFunc(answers, func(answer error) bool { return errors.Is(err, answer) })
}

// pause waits before the ledger is asked for news again.
func pause(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(500 * time.Millisecond):
	}
}
