// Package benchx reads BenchX measurement results: JSON Lines, one document, or a list of them.
package benchx

import (
	"bytes"
	"reflect"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/jsonstream"
)

// Format is the format "benchx".
var Format = harness.Format{
	Name: "benchx", Detect: detect, Read: read, WholeFile: true,
	Hint: "benchledger convert", Signs: []string{"benchx/", `"coordinates"`, `"measurement"`},
}

func detect(head []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(head, " \t\n["), []byte("{")) &&
		(bytes.Contains(head, []byte(`"benchx/measurement-result/`)) || bytes.Contains(head, []byte(`"attempt_key"`)))
}

func read(f *harness.File) error {
	dec := jsonstream.Strict(f.Text, f.Start)
	var previous *events.Context
	document := func() error {
		value, origin, err := dec.Value()
		if err != nil {
			return err
		}
		d, err := events.ParseDocument(value)
		if err != nil {
			return &events.InputError{Origin: origin, Err: err}
		}
		context, result := d.Split()
		if !reflect.DeepEqual(context, previous) {
			previous = context
		}
		return f.AddDocument(harness.Document{Line: origin.Line, Project: d.Project, Context: previous, Result: result})
	}
	for {
		var err error
		switch dec.Peek() {
		case '[':
			err = dec.Array("the file", document)
		case '{':
			err = document()
		default:
			return dec.End("")
		}
		if err != nil {
			return err
		}
	}
}
