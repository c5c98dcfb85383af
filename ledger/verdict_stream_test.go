package ledger_test

import (
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/feed"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

const verdictStream = "BENCHLEDGER_VERDICTS"

// consume takes n messages through a durable consumer, as any NATS client would.
func consume(t *testing.T, conn *nats.Conn, n int) (bodies []string) {
	js, err := jetstream.New(conn)
	require.NoError(t, err)
	consumer, err := js.CreateOrUpdateConsumer(t.Context(), verdictStream, jetstream.ConsumerConfig{Durable: "reader", FilterSubject: "benchledger.verdicts.*.>"})
	require.NoError(t, err)
	for range n {
		msg, err := consumer.Next()
		require.NoError(t, err)
		require.NoError(t, msg.DoubleAck(t.Context()))
		bodies = append(bodies, string(msg.Data()))
	}
	return bodies
}

func feedAsJSON(s *Store) []string {
	return Each(s.Feed(feed.Cursor{}, feed.Filter{}), func(e *feed.Event) string { return s.JSON(e) })
}

func listen(s *Store, admit func(string) bool) *ledger.NATSListener {
	listener, err := s.ListenNATS(Background, ledger.NATSOptions{Address: "127.0.0.1:0", Admit: admit})
	require.NoError(s.T, err)
	return listener
}

func TestNATSConsumerSeesEachEventOnceAcrossARestartAndARebuild(t *testing.T) {
	s := NewStore(t).In(t, "a.b*>")
	var got []string
	for round := range 3 {
		listener := listen(s, func(string) bool { return true })
		s.Eventful(5*round, 5*round+5)
		conn, err := nats.Connect(listener.Addr().String())
		require.NoError(t, err)
		got = append(got, consume(t, conn, len(feedAsJSON(s))-len(got)-(2-round))...)
		conn.Close()
		listener.Close()
		_, err = s.Rebuild(Background)
		require.NoError(t, err)
	}
	assert.Equal(t, feedAsJSON(s), got)
}

func TestNATSClientsCanReadVerdictsAndNothingElse(t *testing.T) {
	s := NewStore(t)
	s.Eventful(0, 1)
	var revoked atomic.Bool
	listener := listen(s, func(token string) bool { return token == "reader" && !revoked.Load() })
	defer listener.Close()
	_, err := nats.Connect(listener.Addr().String(), nats.Token("other"))
	require.ErrorIs(t, err, nats.ErrAuthorization)

	refusals, gone := make(chan error, 10), make(chan struct{})
	conn, err := nats.Connect(listener.Addr().String(), nats.Token("reader"), nats.NoReconnect(),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { refusals <- err }), nats.ClosedHandler(func(*nats.Conn) { close(gone) }))
	require.NoError(t, err)
	assert.Equal(t, feedAsJSON(s), consume(t, conn, len(feedAsJSON(s))))
	js, err := jetstream.New(conn)
	require.NoError(t, err)
	names := js.StreamNames(t.Context())
	assert.Equal(t, verdictStream, <-names.Name())
	assert.Empty(t, <-names.Name(), "the log is not on this server")

	for _, subject := range []string{
		"benchledger.log", "benchledger.verdicts.demo.run.judged", "$JS.API.STREAM.DELETE." + verdictStream,
		"$JS.API.STREAM.UPDATE." + verdictStream, "$JS.API.STREAM.PURGE." + verdictStream, "$JS.API.STREAM.CREATE.MINE",
	} {
		require.NoError(t, conn.Publish(subject, nil))
		require.ErrorIs(t, <-refusals, nats.ErrPermissionViolation, subject)
	}
	require.NoError(t, conn.PublishRequest("$JS.API.INFO", "benchledger.verdicts.demo.run.judged", nil))
	require.NoError(t, conn.PublishRequest("$JS.API.INFO", "_R_.benchledger.verdicts.demo.run.judged", nil))
	require.ErrorIs(t, <-refusals, nats.ErrPermissionViolation)
	stream, err := js.Stream(t.Context(), verdictStream)
	require.NoError(t, err)
	assert.EqualValues(t, len(feedAsJSON(s)), stream.CachedInfo().State.Msgs, "no answer to a request is stored")
	revoked.Store(true)
	<-gone

	_, err = s.ListenNATS(Background, ledger.NATSOptions{Address: "nowhere", Admit: func(string) bool { return true }})
	assert.ErrorContains(t, err, "is not an address")
}
