package server

import (
	"context"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/wire"
	"github.com/benchledger/benchledger/schemas"
)

// The handlers that are about the server, and not the ledger.

// fixed answers with a text that needs no work.
func fixed(media string, text func(*call) ([]byte, error)) handler {
	return handler{gives: []content{{media: media}}, bind: func(c *call) (wire.Params, func() error) {
		return nil, func() error {
			body, err := text(c)
			if err != nil {
				return err
			}
			return c.send(media, body)
		}
	}}
}

func homeText(*call) ([]byte, error) {
	return []byte("This is a benchledger server. Its API is under " + wire.Root + ", and " + wire.Root + "/openapi.json describes it.\n"), nil
}

func openAPI(*call) ([]byte, error) { return schemas.OpenAPI(), nil }

func schemaFile(c *call) ([]byte, error) {
	text, err := fs.ReadFile(schemas.Files(), c.values["file"])
	if err != nil {
		return nil, wire.Problemf(wire.NotFound, "the schemas are %s, %s and %s", schemas.Event, schemas.Result, schemas.Comparison)
	}
	return text, nil
}

func hello(c *call) (wire.Hello, error) {
	return wire.Hello{Product: wire.Product, Version: c.options.Version, Author: c.caller.Name, Role: string(c.caller.Role), Project: c.caller.Project}, nil
}

type health struct {
	// Status is "ok", or "degraded" while writes are taken but the tasks in Failing fail.
	Status  string   `json:"status"`
	Failing []string `json:"failing,omitempty"`
}

// checkHealth names no cause, since anyone may ask.
func checkHealth(c *call) (health, error) {
	if _, err := c.lag(c.ctx); err != nil {
		c.options.Logger.Warn("the log does not answer", "cause", err)
		return health{}, wire.Problemf(wire.Unavailable, "the log does not answer")
	}
	if err := c.ledger.Writable(c.ctx); c.ledger.Damage() != nil {
		return health{}, wire.Problemf(wire.Unavailable, "the log is damaged, so writes are refused")
	} else if err != nil {
		return health{}, wire.Problemf(wire.Unavailable, "the store cannot be written, so writes are refused")
	}
	h := health{Status: "ok"}
	for _, name := range slices.Sorted(maps.Keys(c.options.Tasks)) {
		if c.options.Tasks[name]() {
			h.Status, h.Failing = "degraded", append(h.Failing, name)
		}
	}
	return h, nil
}

// metrics have no label that a caller chooses: those would grow without bound, and name projects.
type metrics struct {
	registry                    *prometheus.Registry
	requests                    *prometheus.CounterVec
	durations                   *prometheus.HistogramVec
	events, results, duplicates prometheus.Counter
}

func newMetrics(s *Server) *metrics {
	m := &metrics{registry: prometheus.NewRegistry()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(m.registry)
	opts := func(name, help string) prometheus.Opts {
		return prometheus.Opts{Namespace: wire.Product, Name: name, Help: help}
	}
	counter := func(name, help string) prometheus.Counter {
		return with.NewCounter(prometheus.CounterOpts(opts(name, help)))
	}
	gauge := func(name, help string, value func() float64) {
		with.NewGaugeFunc(prometheus.GaugeOpts(opts(name, help)), value)
	}

	m.requests = with.NewCounterVec(prometheus.CounterOpts(opts("http_requests_total", "Requests answered.")), []string{"route", "status"})
	m.durations = with.NewHistogramVec(prometheus.HistogramOpts{
		Namespace: wire.Product, Name: "http_request_duration_seconds", Help: "Time to answer, the wait for a turn included.",
		Buckets: prometheus.ExponentialBuckets(0.001, 3, 11),
	}, []string{"route"})
	m.events = counter("events_appended_total", "Events that this server stored.")
	m.results = counter("results_appended_total", "Results that this server stored.")
	m.duplicates = counter("duplicate_events_total", "Events that were sent although the ledger had them.")
	gauge("http_requests_in_progress", "Requests that have a turn.", func() float64 { return float64(s.limits.turns.inUse()) })
	gauge("http_requests_waiting", "Requests that wait for a turn.", func() float64 { return float64(s.limits.queue.inUse()) })
	gauge("http_request_memory_bytes", "Memory that is set aside for requests.", func() float64 {
		return float64(s.limits.received.inUse() + s.limits.memory.inUse())
	})
	lag := func(name, help string, measure func(context.Context) (uint64, error)) {
		gauge(name, help, func() float64 {
			behind, err := measure(s.stopping)
			if err != nil {
				return math.NaN()
			}
			return float64(behind)
		})
	}
	lag("projection_lag_entries", "Log entries that are not folded or have no verdicts yet; NaN if the log does not answer.", s.lag)
	lag("feed_lag_events", "Events whose verdict events are not derived yet.", s.ledger.FeedLag)
	gauge("subscribers", "Open streams of verdict events.", func() float64 { return float64(s.limits.subscribers.inUse()) })
	alarm := func(name, help string, raised func() bool) {
		gauge(name, help, func() float64 {
			if raised() {
				return 1
			}
			return 0
		})
	}
	alarm("log_damaged", "1 once damage has been found in the log.", func() bool { return s.ledger.Damage() != nil })
	for name, failing := range s.options.Tasks {
		alarm(name+"_failing", "1 while the server's work on the "+name+" fails; its log has the cause.", failing)
	}
	if refused := s.options.RefusedEvents; refused != nil {
		with.NewCounterFunc(prometheus.CounterOpts(opts("webhook_events_refused_total", "Events that a webhook refused for good, and that were passed over.")),
			func() float64 { return float64(refused()) })
	}
	return m
}

func (s *Server) lag(ctx context.Context) (uint64, error) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	return s.ledger.Lag(ctx)
}

func (m *metrics) observe(route string, status int, took time.Duration, lasting bool) {
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	if !lasting {
		m.durations.WithLabelValues(route).Observe(took.Seconds())
	}
}

func (m *metrics) count(r ledger.Receipt) {
	m.events.Add(float64(r.Events))
	m.results.Add(float64(r.Results))
	m.duplicates.Add(float64(r.DuplicateEvents))
}

var getMetrics = handler{gives: []content{{media: "text/plain"}}, bind: func(c *call) (wire.Params, func() error) {
	return nil, func() error {
		promhttp.HandlerFor(c.metrics.registry, promhttp.HandlerOpts{DisableCompression: true}).ServeHTTP(c.out, c.request)
		return nil
	}
}}
