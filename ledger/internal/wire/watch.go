package wire

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/benchledger/benchledger/projections/feed"
)

// EventStream is the media type of server-sent events. Each verdict event is a
// message with its cursor as the id and its JSON as the data. A message with only
// an id says how far the stream has got, and is sent first and then each Heartbeat.
const (
	EventStream = "text/event-stream"
	Heartbeat   = 15 * time.Second
)

// Watch returns the parameters of a subscription.
func Watch(f *feed.Filter, from **feed.Cursor, noFollow *bool) Params {
	types := Param{"type", "Only this type, or those that start with this word; repeatable", "array", func(s string) error {
		for t := range strings.SplitSeq(s, ",") {
			f.Types = append(f.Types, feed.Type(t))
		}
		return f.Check()
	}, func() (all []string) {
		for _, t := range f.Types {
			all = append(all, string(t))
		}
		return all
	}}
	return Params{
		Parsed("from", from, feed.ParseCursor, func(c *feed.Cursor) string { return c.String() },
			`Start after this cursor, or at "start"; by default at the present. The header Last-Event-ID overrides it`),
		Flag("no_follow", noFollow, "End at the present"),
		Text("project", &f.Project, "Only this project"), types, Text("run", &f.Run, "Only this run"),
		Text("spec", &f.Spec, "Only this spec, by its id or its name"), Text("implementation", &f.Implementation, "Only this implementation"),
		Text("machine", &f.Machine, "Only this machine"), Text("suite", &f.Suite, "Only comparisons in this suite"),
		Text("pattern", &f.Pattern, "Only comparisons of the benchmarks whose whole name matches this glob"),
	}
}

// AppendMessage appends a server-sent event. data is one line with its end, or empty.
func AppendMessage(dst []byte, id feed.Cursor, data []byte) []byte {
	dst = fmt.Appendf(dst, "id: %s\n", id)
	if len(data) > 0 {
		dst = append(append(append(dst, "data: "...), bytes.TrimSuffix(data, []byte("\n"))...), '\n')
	}
	return append(dst, '\n')
}

// ReadMessages visits each whole message that has an id. It returns io.EOF at a clean end.
func ReadMessages(r io.Reader, visit func(id feed.Cursor, data []byte) error) error {
	in := bufio.NewReader(r)
	var id *feed.Cursor
	var data []byte
	for {
		line, err := in.ReadBytes('\n')
		if err != nil {
			return err
		}
		switch field, value, _ := bytes.Cut(bytes.TrimRight(line, "\r\n"), []byte(": ")); {
		case string(field) == "id":
			id, err = feed.ParseCursor(string(value))
		case string(field) == "data":
			data = value
		case len(field)+len(value) == 0 && id != nil:
			err, id, data = visit(*id, data), nil, nil
		}
		if err != nil {
			return err
		}
	}
}
