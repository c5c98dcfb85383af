// Package cost lets a server bound the memory of the work that it asks of a ledger.
// The work says what it is about to keep, and the server's meter may refuse that.
package cost

import "context"

// Meter is told of more bytes. After an error, the work must end.
type Meter func(bytes int) error

type meterKey struct{}

// With puts the work under ctx on a meter, or with nil takes it off.
func With(ctx context.Context, m Meter) context.Context { return context.WithValue(ctx, meterKey{}, m) }

// Of returns the meter of ctx. Work without one is never refused.
func Of(ctx context.Context) Meter {
	if m, _ := ctx.Value(meterKey{}).(Meter); m != nil {
		return m
	}
	return func(int) error { return nil }
}
