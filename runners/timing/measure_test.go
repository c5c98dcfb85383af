package timing

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/benchledger/benchledger/events"
)

// scripted is a backend with a clock of its own, which each call moves on.
type scripted struct {
	now, operate, others time.Duration
	calls, made          int
	alive                map[Handle]bool
	data                 *Dataset
	// hook runs in each call of Operate, and answer in each call of Store.
	hook   func(*scripted) error
	answer func(call int) byte
}

func (s *scripted) make() Handle {
	s.made++
	s.alive[s.made] = true
	return s.made
}

func (s *scripted) Load(d *Dataset) (Handle, error) {
	s.now, s.data, s.alive = s.now+s.others, d, map[Handle]bool{}
	return s.make(), nil
}

func (s *scripted) Operate(Handle) (Handle, error) {
	s.now, s.calls = s.now+s.operate, s.calls+1
	if s.hook != nil {
		if err := s.hook(s); err != nil {
			return nil, err
		}
	}
	return s.make(), nil
}

func (s *scripted) Store(h Handle) ([][]byte, error) {
	s.now += s.others
	if !s.alive[h] {
		return nil, errors.New("the result was destroyed")
	} else if s.answer != nil {
		return [][]byte{{s.answer(h.(int) - 1)}}, nil
	}
	return [][]byte{{0}}, nil
}

func (s *scripted) Destroy(h Handle) error {
	s.now += s.others
	if !s.alive[h] {
		return errors.New("destroyed twice")
	}
	delete(s.alive, h)
	return nil
}

func (s *scripted) measure(ctx context.Context, category events.Category, o Options) (*Report, error) {
	o.clock = func() time.Duration { return s.now }
	return Measure(ctx, s, &Dataset{Category: category, Inputs: [][]byte{{1}}}, o)
}

func TestOnlyOperateIsTimedAndUntilTheMinimum(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		some := func(least, most int, name string) time.Duration {
			return time.Duration(rapid.IntRange(least, most).Draw(t, name))
		}
		s := &scripted{operate: some(1, 50, "operate"), others: some(0, 500, "others")}
		o := Options{MinTime: some(0, 1000, "minimum"), Warmup: rapid.IntRange(0, 3).Draw(t, "warmup")}
		category := rapid.SampledFrom([]events.Category{events.Latency, events.Offline}).Draw(t, "category")
		r, err := s.measure(context.Background(), category, o)
		require.NoError(t, err)

		calls, warmup := max(2, int((o.MinTime+s.operate-1)/s.operate)), o.Warmup
		if category == events.Offline {
			calls, warmup = max(1, int((o.MinTime+s.operate-1)/s.operate)), 0
		}
		assert.Equal(t, []int{calls, warmup, max(2, calls+warmup)}, []int{r.Calls, r.Warmup, s.calls})
		assert.Equal(t, []time.Duration{time.Duration(calls) * s.operate, time.Duration(r.Stores) * s.others, s.others}, []time.Duration{r.Total, r.Store, r.Load})
		assert.LessOrEqual(t, r.Store, r.Total+(alwaysStored+1)*s.others)
		assert.Len(t, r.Answers, 1)
		assert.Empty(t, s.alive)
	})
}

func TestAnswersThatDifferAreKept(t *testing.T) {
	calls := func(answer func(int) byte) (kept []int) {
		r, err := (&scripted{operate: 1, answer: answer}).measure(t.Context(), events.Latency, Options{MinTime: 100})
		require.NoError(t, err)
		for _, a := range r.Answers {
			kept = append(kept, a.Call)
		}
		return kept
	}
	assert.Equal(t, []int{1, 57}, calls(func(call int) byte { return map[int]byte{57: 1}[call] }))
	assert.Equal(t, []int{1, 2, 3, 100}, calls(func(call int) byte { return byte(call) }))
}

func TestFailuresDestroyEverything(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	broken := errors.New("broken")
	for _, c := range []struct {
		want error
		act  func(*scripted) error
	}{
		{broken, func(*scripted) error { return broken }},
		{ErrInputChanged, func(s *scripted) error { s.data.Inputs[0][0]++; return nil }},
		{context.Canceled, func(*scripted) error { cancel(); return nil }},
	} {
		s := &scripted{operate: 1, hook: func(s *scripted) error {
			if s.calls == 3 {
				return c.act(s)
			}
			return nil
		}}
		_, err := s.measure(ctx, events.Latency, Options{MinTime: 10})
		assert.ErrorIs(t, err, c.want)
		assert.Empty(t, s.alive)
	}
}

func TestCombinationsAreRowMajor(t *testing.T) {
	var got [][]int
	for number, samples := range (&Dataset{Counts: []int{2, 1, 3}}).Combinations() {
		assert.Len(t, got, number)
		got = append(got, slices.Clone(samples))
	}
	assert.Equal(t, [][]int{{0, 0, 0}, {0, 0, 1}, {0, 0, 2}, {1, 0, 0}, {1, 0, 1}, {1, 0, 2}}, got)
}
