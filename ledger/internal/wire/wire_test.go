package wire

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/proof"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/feed"
)

// FuzzWire takes bytes for a query and for each kind of answer. What is read must survive being sent again.
func FuzzWire(f *testing.F) {
	record := events.Record{Position: 1, Batch: "b", BatchSize: 1}
	record.Event = events.Event{Project: "p", Body: &events.RunSealed{Run: "r"}}
	require.NoError(f, new(events.Encoder).Encode(&record))
	f.Add(AppendProblem(AppendRecord(nil, &record), Records, Problemf(Busy, "later")))
	f.Add(AppendProblem([]byte(`{"figures":[1,"+Inf"],"receipt":{"runs":["r"]}}`+"\n"), JSONLines, Problemf(Busy, "later")))
	f.Add([]byte("id: 3-1\ndata: {}\n\n: note\r\nid: start\n\n"))
	f.Add([]byte(`method=m&set=a%3D1&policy={"rules":[{"pattern":"a"}]}&base=main&base_chain=a+b&explain=1&since=3`))
	f.Add([]byte("from=3-1&type=comparison,run&no_follow=true"))
	f.Add([]byte("min_effect=0.05&branch=b"))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, params := range []func() Params{
			func() Params { return slices.Concat(Sides(new(comparator.RunOptions)), Since(new(proof.Checkpoint))) },
			func() Params { return Watch(new(feed.Filter), new(*feed.Cursor), new(bool)) },
			func() Params { return Params{Ratio("min_effect", new(float64), ""), Text("branch", new(string), "")} },
		} {
			first, second := params(), params()
			if err := first.Decode(string(data)); err != nil {
				require.ErrorAs(t, err, new(*Problem))
				continue
			}
			require.NoError(t, second.Decode(first.Encode()))
			require.Equal(t, first.Encode(), second.Encode())
		}
		for _, relay := range []func([]byte) ([]byte, error){relayRecords, relayEntries, relayLines, relayMessages} {
			sent, _ := relay(data) // all that precedes a fault
			again, err := relay(sent)
			require.NoError(t, err)
			require.Equal(t, sent, again)
		}
	})
}

func relayRecords(data []byte) (out []byte, err error) {
	err = ReadRecords(bytes.NewReader(data), func(r *events.Record) error {
		out = AppendRecord(out, r)
		return nil
	})
	return out, err
}

func relayEntries(data []byte) (out []byte, err error) {
	err = ReadEntries(bytes.NewReader(data), func(entry []byte) error {
		out = append(out, entry...)
		return nil
	})
	return out, err
}

func relayLines(data []byte) (out []byte, err error) {
	type item struct {
		Figures []float64 `json:"figures"`
		Receipt *Receipt  `json:"receipt"`
	}
	err = ReadLines(bytes.NewReader(data), func(i *item) error {
		line, err := Marshal(i)
		out = append(out, line...)
		return err
	})
	return out, err
}

func relayMessages(data []byte) (out []byte, err error) {
	err = ReadMessages(bytes.NewReader(data), func(id feed.Cursor, data []byte) error {
		out = AppendMessage(out, id, data)
		return nil
	})
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return out, err
}
