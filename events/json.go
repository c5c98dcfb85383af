package events

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/benchledger/benchledger/schemas"
)

// envelope is what every event's JSON has beside its body's fields.
type envelope struct {
	Type      Type   `json:"type"`
	Position  uint64 `json:"position,omitzero"`
	ID        ID     `json:"id,omitzero"`
	Batch     string `json:"batch,omitzero"`
	BatchSize int    `json:"batch_size,omitzero"`
	Time      Time   `json:"time,omitzero"`
	Author    string `json:"author,omitzero"`
	Project   string `json:"project,omitzero"`
	Context   ID     `json:"context,omitzero"`
}

// AppendJSON appends a record as one line of JSON that [ReadJSON] takes.
func AppendJSON(dst []byte, r *Record) ([]byte, error) {
	head, err := json.Marshal(&envelope{r.Body.Type(), r.Position, r.ID, r.Batch, r.BatchSize, r.Time, r.Author, r.Project, r.Context})
	if err != nil {
		return dst, err
	}
	body, err := json.Marshal(r.Body, json.Deterministic(true))
	if err != nil {
		return dst, err
	}
	dst = append(append(dst, head[:len(head)-1]...), ',')
	return append(append(dst, body[1:]...), '\n'), nil
}

// ReadJSON reads events written as JSON Lines in UTF-8. Lines without a batch
// mark form one batch; lines that [AppendJSON] wrote keep their batches, ids,
// authors and times. Events that name no project get the given one. Errors are
// of type [*InputError], with file as their origin.
func ReadJSON(r io.Reader, file, project string) ([]*Batch, error) {
	reader := jsonReader{project: project, origin: Origin{File: file}}
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 0, 64<<10), MaxLineBytes)
	lines.Split(splitLines())
	for lines.Scan() {
		reader.origin.Line++
		// Windows tools start a file with a byte order mark, and files get concatenated.
		if line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF"))); len(line) > 0 {
			if err := reader.add(line); err != nil {
				return nil, err
			}
		}
	}
	if err := lines.Err(); err != nil {
		reader.origin.Line++
		if errors.Is(err, bufio.ErrTooLong) {
			err = fmt.Errorf("the line is longer than %d MiB", MaxLineBytes>>20)
		}
		return nil, &InputError{reader.origin, err}
	}
	if err := reader.endBatch(0); err != nil {
		return nil, err
	}
	return reader.batches, nil
}

// splitLines is [bufio.ScanLines] in linear time: it does not search a long line again after each read.
func splitLines() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	}
}

type jsonReader struct {
	project string
	origin  Origin
	batches []*Batch
	open    *Batch
	mark    string
}

func (j *jsonReader) add(line []byte) error {
	env, body, err := parseEvent(line)
	if err != nil {
		return &InputError{j.origin, err}
	}
	if env.Batch != j.mark {
		if err := j.endBatch(0); err != nil {
			return err
		}
	}
	if j.open == nil {
		j.open, j.mark = NewBatch(), env.Batch
		if env.Batch != "" && env.ID != "" {
			j.open.id, j.open.merged = env.Batch, env.Position > 0
		}
		j.batches = append(j.batches, j.open)
	}
	if env.Project == "" {
		env.Project = j.project
	}
	if err := j.open.Add(Event{env.ID, env.Author, env.Time, env.Project, body, j.origin}); err != nil {
		return err
	}
	if env.Context != "" && (j.open.part == nil || env.Context != j.open.part.context) {
		return j.origin.Errorf("context %q is not the %s event before this one", env.Context, TypeContextDeclared)
	}
	if env.BatchSize != 0 {
		return j.endBatch(env.BatchSize)
	}
	return nil
}

// endBatch closes the open batch. One that came from a log must end in its size,
// or a cut pipe would store half of it.
func (j *jsonReader) endBatch(size int) error {
	b := j.open
	j.open = nil
	if b == nil {
		return nil
	}
	if size == 0 && b.merged {
		return j.origin.Errorf("batch %s is cut short: its last line, which has batch_size, is missing", b.id)
	}
	if size != 0 && size != b.Len() {
		return j.origin.Errorf("the batch has %d events here, but batch_size says %d", b.Len(), size)
	}
	return b.Close()
}

func parseEvent(line []byte) (envelope, Body, error) {
	var env envelope
	if err := CheckLists(line); err != nil {
		return env, nil, err
	}
	if err := explainJSON(json.Unmarshal(line, &env)); err != nil {
		return env, nil, err
	}
	k := kinds[env.Type]
	if k == nil {
		return env, nil, unknownType(env.Type)
	}
	body, err := k.fromJSON(line)
	var r rules
	r.optionalToken("batch", env.Batch)
	if err == nil {
		err = r.err
	}
	if result, ok := body.(*Result); ok {
		result.Workload.Parameters = result.Workload.Parameters.Flat()
	} else if err == nil {
		// The rules word their errors better; the schema then catches what decoding
		// cannot see, such as an absent seed. Results are too many to pay for it.
		body.check(&r)
		if r.err == nil {
			err = schemas.ValidateEvent(string(env.Type), line)
		}
	}
	if err != nil {
		return env, nil, fmt.Errorf("%s: %w", env.Type, err)
	}
	return env, body, nil
}

func unknownType(t Type) error {
	var names []string
	for _, k := range kinds {
		names = append(names, string(k.typ))
	}
	slices.Sort(names)
	if t == "" {
		return fmt.Errorf("the event has no type; give one of %s", strings.Join(names, ", "))
	}
	return fmt.Errorf("%.80q is not an event type; give one of %s", t, strings.Join(names, ", "))
}
