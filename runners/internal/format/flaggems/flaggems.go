// Package flaggems reads what the benchmarks of FlagGems write with --record, and the case lists that
// plan them.
package flaggems

import (
	"bytes"
	"regexp"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
	"github.com/benchledger/benchledger/runners/internal/text"
)

// Format is the format "flaggems".
var Format = harness.Format{
	Name: "flaggems", Detect: detect, Read: read, InLogs: true,
	Hint:    "pytest benchmark --record json",
	Signs:   []string{"op_name", "latency_base", "Gems Latency", "Gems Speedup", "Benchmark record logger"},
	Markers: []string{`"latency_base"`},
}

var (
	logged    = regexp.MustCompile(`\[INFO\]\pZ*(\{\pZ*"(?:op_name|dtype|mode|level|result)")`)
	operators = regexp.MustCompile(`(?m)^[ \t]*\{\s*"[^"\n]+"\s*:\s*\{\s*"(?:details"\s*:\s*\[\s*\{\s*"(?:op_name|dtype)"|result"\s*:\s*"(?:passed|failed|skipped)"|test_case"|reason")`)
)

func isCaseList(head []byte) bool {
	return bytes.Contains(head, []byte(`"`+caseListSchema)) && bytes.HasPrefix(bytes.TrimSpace(head), []byte("{"))
}

func detect(head []byte) bool {
	named := bytes.Contains(head, []byte(`"op_name"`)) || bytes.Contains(head, []byte(`"test_case"`))
	return isCaseList(head) || named && (logged.Match(head) || operators.Match(head))
}

func read(f *harness.File) error {
	head, _ := f.Text.Peek(f.Text.Size()) // an error comes again when it is read
	if isCaseList(head) {
		return f.At(0).Errorf("%w: this is a case list; give it with --plan, beside the results", harness.ErrCompanion)
	}
	b := &builder{file: f, report: f.NewReport(f.Start.Line)}
	b.report.Runner = &events.Runner{Name: "flaggems"}
	start := 0
	if at := operators.FindIndex(head); at != nil {
		start = at[0]
	} else if logged.Match(head) || !bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")) {
		return b.readLog()
	}
	origin := f.At(f.Start.Line + bytes.Count(head[:start], []byte("\n")))
	if _, err := f.Text.Discard(start); err != nil {
		return text.Locate(origin, err)
	}
	dec := jsonstream.New(f.Text, origin)
	if err := dec.Object("the record", func(name string) error { return b.readOperator(dec, name) }); err != nil {
		return err
	}
	return dec.Finish()
}

func (b *builder) readLog() error {
	lines := text.NewLines(b.file.Text, b.file.Start)
	for lines.Next() {
		if at := logged.FindSubmatchIndex(lines.Text); at != nil {
			dec := jsonstream.New(bytes.NewReader(lines.Text[at[2]:]), lines.Origin)
			if err := b.readGroup(dec); err != nil {
				return err
			}
			if err := dec.End(""); err != nil {
				return err
			}
		}
	}
	return lines.Err()
}

// readOperator reads an operator's groups and its test's outcome. Either may
// be absent, since the two are filed under different keys if the test's mark differs.
func (b *builder) readOperator(dec *jsonstream.Decoder, operator string) error {
	origin := dec.Origin()
	var o outcome
	err := dec.Object("an operator", func(name string) (err error) {
		switch {
		case name == "details" && dec.Peek() != 'n':
			return dec.Array(name, func() error { return b.readGroup(dec) })
		case name == "result":
			_, err = dec.Decode(name, &o.result)
		case name == "test_case":
			_, err = dec.Decode(name, &o.test)
		case name == "reason":
			_, err = dec.Decode(name, &o.reason)
		default:
			err = dec.Skip()
		}
		return err
	})
	if err != nil {
		return err
	}
	return text.Locate(origin, b.addOutcome(origin.Line, operator, o))
}

func (b *builder) readGroup(dec *jsonstream.Decoder) error {
	origin := dec.Origin()
	var g group
	texts := map[string]*string{"op_name": &g.operator, "dtype": &g.dtype, "mode": &g.mode, "level": &g.level}
	err := dec.Object("a group", func(name string) (err error) {
		switch into := texts[name]; {
		case into != nil:
			_, err = dec.Decode(name, into)
			return err
		case name == "result":
			return dec.Array(name, func() error {
				var r row
				at, err := dec.Decode("a row", &r)
				r.line = at.Line
				g.rows = append(g.rows, r)
				return err
			})
		}
		return dec.Skip()
	})
	if err != nil {
		return err
	}
	if g.operator == "" {
		return origin.Errorf(`the group has no "op_name"`)
	}
	for i := range g.rows {
		if err := b.addRow(&g, &g.rows[i]); err != nil {
			return text.Locate(b.file.At(g.rows[i].line), err)
		}
	}
	return nil
}
