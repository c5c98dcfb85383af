package main

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis/pattern"
	"github.com/benchledger/benchledger/projections/analysis/policy"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/runners"
)

// FuzzSettings takes text for each thing that a person writes: the TOML files, a flag's value, a glob and an upload.
func FuzzSettings(f *testing.F) {
	f.Setenv("PATH", "") // so that nothing starts git
	for _, seed := range []string{
		"project = 'p'\n[check]\npreset = 'fail-closed'\nestimator = 'min'\nmin_effect = '5%'\n[check.on]\nmissing = 'warn'\n",
		"[[check.rule]]\npattern = 'A*'\nmax = '1.5 ms'\nmin = 1_0\ndirection = 'lower'\nparameters = { n = 1 }\n[[check.accept]]\npattern = 'B'\nreason = 'r'\n",
		"[check]\nset = { min_effect = 0.1 }\n",
		"[[webhook]]\nname = 'a'\nurl = 'http://127.0.0.1/a'\nsecret = 'whsec_dHdlbnR5LWZvdXIgYnl0ZXMgb2YgaXQu'\nfrom = '3-1'\ntypes = ['comparison']\n",
		"[[check.rename]]\nfrom = 'A'\nto = 'B'\n[[check.retire]]\npattern = 'C*'\nreason = 'r'\n[measure]\ncommand = ['a', 'b']\nbuild = 'make'\n",
		"[measure]\ncommand = 'sh bench.sh'\n",
		"[[webhook]]\nname = 'a'\nurl = 'http://127.0.0.1/a'\nformat = 'slack'\n",
		"72h", "2027-03-31", "2.5 %",
		"2026-01-05 10:00:00 +0100", "2/4", "key=a=b", "a*b?c\naxbxbéc", "BenchmarkA-8 10 5 ns/op\n",
	} {
		f.Add(seed)
	}
	dir := f.TempDir()
	path := filepath.Join(dir, configName)
	f.Fuzz(func(t *testing.T, text string) {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		fuzzConfig(t, path)
		if senders, err := readWebhooks(path, dir); err != nil {
			require.ErrorContains(t, err, path)
		} else {
			require.NotEmpty(t, senders)
		}
		if p, err := parsePolicy("base", text); err == nil {
			require.NoError(t, p.Check())
		}
		fuzzFlags(t, text)
		fuzzGlob(t, text)
		open := func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }
		recording, err := runners.Read(t.Context(), []runners.Input{{Name: "in", Open: open}}, runners.Options{Foreign: true})
		if err != nil {
			require.ErrorAs(t, err, new(*events.InputError))
			return
		}
		batch, err := recording.Batch()
		require.NoError(t, err)
		require.NoError(t, batch.Close())
	})
}

// fuzzConfig checks that a policy which is accepted can be stored with a run.
func fuzzConfig(t *testing.T, path string) {
	var c config
	_, err := c.read(path)
	if err == nil && c.Measure != nil {
		_, wrong := c.Measure.argv()
		require.True(t, wrong == nil || strings.HasPrefix(wrong.Error(), "measure.command "), wrong)
	}
	if err != nil || c.Check == nil {
		require.True(t, err == nil || strings.HasPrefix(err.Error(), path), err)
		return
	}
	p, err := c.Check.policy()
	if err != nil {
		require.ErrorAs(t, err, new(*policy.Error))
		return
	}
	if seal, err := (comparator.Options{Policy: p}).HistorySettings(); err == nil {
		var stored policy.Policy
		require.NoError(t, json.Unmarshal([]byte(seal.Policy.String()), &stored))
		require.NoError(t, stored.Check())
	}
}

func fuzzFlags(t *testing.T, text string) {
	if at, err := runners.ParseTime(text); err == nil && at.UTC().Year() == at.Year() {
		again, err := runners.ParseTime(at.UTC().Format(time.RFC3339Nano))
		require.NoError(t, err)
		require.True(t, again.Equal(at))
	}
	if shard, err := events.ParseShard(text); err == nil {
		again, err := events.ParseShard(shard.String())
		require.NoError(t, err)
		require.Equal(t, shard, again)
	}
	if effect, err := parseEffect(text); err == nil {
		require.True(t, effect >= 0 && !math.IsInf(effect, 0) && (effect < 1 || strings.Contains(text, "%")))
	}
	if deadline, err := parseDeadline(text); err == nil {
		require.Equal(t, text == "", deadline == events.Time{}, "a deadline that is given is kept")
	}
	pairs, _ := parsePairs("--label", []string{text})
	for key, value := range pairs {
		require.Equal(t, text, key+"="+value)
	}
}

// fuzzGlob holds any name to be picked by itself, and by a star.
func fuzzGlob(t *testing.T, text string) {
	for _, p := range []string{text, "*"} {
		require.True(t, !utf8.ValidString(text) || pattern.Parse(p).Covers(events.Token(text), events.Object{}))
	}
}
