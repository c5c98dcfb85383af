package server

import (
	"context"
	"fmt"
	"io"
	"net"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/wire"
)

func until(holds func() bool) {
	for !holds() {
		runtime.Gosched()
	}
}

func (p *pool) waiting() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.queue)
}

// begin sends the start of a request, and no more.
func (s *site) begin(text string) net.Conn {
	conn := must(net.Dial("tcp", s.public.Addr().String()))
	s.t.Cleanup(func() { assert.NoError(s.t, conn.Close()) })
	_, _ = io.WriteString(conn, text) // the server may have closed it
	return conn
}

func TestNoPartyFillsAPool(t *testing.T) {
	p := newPool(64)
	fill := func(who party) (taken int) {
		for p.tryTake(who, 1) {
			taken++
		}
		return taken
	}
	anonymous := fill(party{"a", true})
	assert.Equal(t, 24, anonymous)
	for i := range 100 {
		anonymous += fill(party{fmt.Sprint(i), true})
	}
	assert.Equal(t, 32, anonymous)
	assert.Equal(t, []int{24, 6, 1}, []int{fill(party{name: "x"}), fill(party{name: "y"}), fill(party{name: "z"})})
}

func TestWaitingPartiesTakeTurns(t *testing.T) {
	p, greedy, modest := newPool(1), party{name: "greedy"}, party{name: "modest"}
	require.True(t, p.tryTake(greedy, 1))
	served := make(chan party)
	for i, who := range []party{greedy, greedy, modest} {
		go func() {
			assert.NoError(t, p.take(background, who, 1))
			served <- who
		}()
		until(func() bool { return p.waiting() > i })
	}
	gone, cancel := context.WithCancel(background)
	cancel()
	assert.ErrorIs(t, p.take(gone, party{name: "gone"}, 1), context.Canceled)
	p.giveBack(greedy, 1)
	for _, want := range []party{modest, greedy, greedy} {
		require.Equal(t, want, <-served)
		p.giveBack(want, 1)
	}
	assert.Empty(t, p.accounts)
}

func TestAStalledBodyHoldsNoTurn(t *testing.T) {
	const stalled = 40
	s := newSite(t, Options{MaxConcurrent: 1})
	token := s.token(write, "")
	for range stalled {
		s.begin("POST /api/v1/events HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer " + token + "\r\nContent-Length: 100000000\r\n\r\n{")
	}
	until(func() bool { return s.limits.received.inUse() >= stalled*connectionBytes })
	assert.Zero(t, s.limits.turns.inUse())
	assert.Equal(t, 200, s.do("POST /api/v1/events", token, run("r", "a")).status)
}

func TestAnonymousWatchersLeaveRoomForATokenHolder(t *testing.T) {
	s := newSite(t, Options{RequireTokens: true, PublicRead: true})
	for i := range maxSubscribers { // from as many addresses
		s.limits.subscribers.tryTake(party{fmt.Sprint(i), true}, 1)
	}
	assert.Equal(t, wire.Busy, s.do("GET /api/v1/watch?no_follow=true", "", "").code())
	assert.Equal(t, 200, s.do("GET /api/v1/watch?no_follow=true", s.token(read, ""), "").status)
}

func TestEndlessHeadersAreCutOff(t *testing.T) {
	s := newSite(t, Options{})
	const headerBytes = 512 << 10
	closed := make(chan error, 20)
	for range connectionBudgetBytes/headerGrowth/headerBytes + 1 {
		conn := s.begin("GET / HTTP/1.1\r\nX: " + strings.Repeat("x", headerBytes))
		go func() { _, err := conn.Read(make([]byte, 1)); closed <- err }()
	}
	assert.Error(t, <-closed)
	assert.Less(t, len(closed), 4, "only the excess is closed")
	assert.Equal(t, 200, s.do("GET /api/v1/projects", "", "").status)
}

func workloads(n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprint("w", i))
	}
	return names
}

func TestWorkBeyondTheMemoryIsRefused(t *testing.T) {
	dir := t.TempDir()
	s := siteAt(t, dir, Options{MaxMemory: LeastMemory, Store: dir})
	large := workloads(15_000)
	end := s.add("p", run("r1", large...), run("r2", large...), run("small", "w0"))
	const p = " /api/v1/projects/p"
	for line, body := range map[string]string{
		"POST /api/v1/events":                  run("r3", large...),
		"POST" + p + "/runs":                   goOutput(large...),
		"POST" + p + "/check":                  goOutput(large[:7000]...),
		"POST" + p + "/check-events":           run("r3", large[:7000]...),
		"POST" + p + "/missing-ancestry":       gzipped(`{"chains":[` + strings.Repeat("{},", 100_000) + "{}]}"),
		"POST" + p + "/runs/r1/check":          "base_chain=" + strings.Repeat("a+", 1<<20),
		"POST" + p + "/runs/r1/accept":         gzipped(strings.Repeat("x", 20<<20)),
		"GET" + p + "/series?limit=0":          "",
		"GET" + p + "/runs/r2/check":           "",
		"GET" + p + "/runs/r2/compare/history": "",
		"GET" + p + "/runs/r2/samples":         "",
	} {
		got := s.do(line, "", body)
		assert.Equal(t, 413, got.status, line)
		assert.Contains(t, got.body[:min(len(got.body), 500)], "--max-memory", line)
		until(func() bool { return s.limits.memory.inUse()+s.limits.received.inUse() == 0 })
	}
	assert.Equal(t, end, must(s.ledger.Position(background, ledger.AsOf{})))
	assert.Equal(t, 200, s.do("GET"+p+"/series", "", "").status, "a page at a time")

	owner := must(ledger.Connect(background, dir, ledger.Options{}))
	defer func() { assert.NoError(t, owner.Close()) }()
	assert.Len(t, must(owner.History(background, ledger.Scope{Project: "p"}, ledger.SeriesFilter{})), len(large))
}

func TestRequestsShareTheMemory(t *testing.T) {
	s := newSite(t, Options{MaxMemory: LeastMemory})
	s.add("p", run("r", workloads(2000)...))
	hog, other := s.token(read, ""), s.token(read, "")
	who, p := party{name: ledger.TokenID(hog)}, s.limits.memory
	const all = "GET /api/v1/projects/p/series?limit=0"
	hoard := p.most(who) - 2*requestBytes
	require.True(t, p.tryTake(who, hoard))
	crowded := make(chan reply)
	go func() { crowded <- s.do(all, hog, "") }()
	until(func() bool { return p.waiting() == 1 })
	served := s.do(all, other, "")
	assert.Equal(t, 200, served.status)
	p.giveBack(who, hoard)
	assert.Equal(t, served.body, (<-crowded).body)
	until(func() bool { return p.inUse() == 0 })
}

func TestAFailingTaskShows(t *testing.T) {
	var failing atomic.Bool
	s := newSite(t, Options{Tasks: map[string]func() bool{"backup": failing.Load}})
	assert.JSONEq(t, `{"status":"ok"}`, s.do("GET /healthz", "", "").body)
	assert.Contains(t, s.do("GET /metrics", "", "").body, "benchledger_backup_failing 0\n")
	failing.Store(true)
	assert.JSONEq(t, `{"status":"degraded","failing":["backup"]}`, s.do("GET /healthz", "", "").body)
	assert.Contains(t, s.do("GET /metrics", "", "").body, "benchledger_backup_failing 1\n")
}
