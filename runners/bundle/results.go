package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	resultsName     = "out/results.json"
	maxResultsBytes = 256 << 20
)

// row is what a solution says of one case.
type row struct {
	Index   *int     `json:"i"`
	Seconds *float64 `json:"seconds"`
	Status  string   `json:"status"`
	Note    string   `json:"note"`
	// numbers holds its further numbers, and those of the whole file, such as init_s.
	numbers map[string]float64
}

// readRows returns a row, or nil, for each of the cases. A file with any fault gives no rows.
func readRows(root *os.Root, cases int) ([]*row, error) {
	rows := make([]*row, cases)
	text, err := readAnswer(root, resultsName, maxResultsBytes)
	if err != nil {
		return rows, err
	}
	var file struct {
		Cases []jsontext.Value `json:"cases"`
	}
	// A harness that cuts a note to length may cut it within a character.
	text, lenient := bytes.TrimPrefix(text, []byte("\uFEFF")), jsontext.AllowInvalidUTF8(true)
	if err := json.Unmarshal(text, &file, lenient); err != nil {
		return rows, errors.New(resultsName + " is cut short or malformed")
	}
	shared := numbersIn(text, lenient)
	for n, value := range file.Cases {
		r := &row{numbers: numbersIn(value, lenient)}
		if json.Unmarshal(value, r, lenient) != nil || r.Index == nil || *r.Index < 0 || *r.Index >= cases || rows[*r.Index] != nil {
			return make([]*row, cases), fmt.Errorf(`row %d of %s is malformed, or its "i" is repeated or out of range`, n, resultsName)
		}
		maps.Copy(r.numbers, shared)
		rows[*r.Index] = r
	}
	return rows, nil
}

// numbersIn picks the first few numbers among an object's members, other than a row's own.
func numbersIn(object []byte, options json.Options) map[string]float64 {
	const most, longestName = 24, 40
	var members map[string]jsontext.Value
	_ = json.Unmarshal(object, &members, options) // what is no object has none
	numbers := map[string]float64{}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		var n float64
		if name != "i" && name != "seconds" && len(name) <= longestName && len(numbers) < most && members[name].Kind() == '0' && json.Unmarshal(members[name], &n) == nil {
			numbers[name] = n
		}
	}
	return numbers
}

// caseClock follows a solution through a point directory, to hold each case to the time limit.
type caseClock struct {
	root   *os.Root
	cases  int
	limits limits
	report func(done int)

	deadline time.Time
	// size is that of results.json when it was last read, and done the most rows it has had.
	size int64
	done int
}

func newCaseClock(root *os.Root, cases int, l limits, report func(done int)) *caseClock {
	return &caseClock{root: root, cases: cases, limits: l, report: report, deadline: time.Now().Add(l.setup + l.perCase), done: -1}
}

// overdue restarts the clock when results.json appears, and whenever it gains a row.
func (c *caseClock) overdue() bool {
	if info, err := c.root.Stat(resultsName); err == nil && info.Size() != c.size {
		c.size = info.Size()
		// Counting is cheap, and works on a file that is half written.
		text, _ := readAnswer(c.root, resultsName, maxResultsBytes) // one that cannot be read has no rows
		if rows := min(c.cases, bytes.Count(text, []byte(`"status"`))); rows > c.done {
			c.done, c.deadline = rows, time.Now().Add(c.limits.perCase)
			c.report(rows)
		}
	}
	return time.Now().After(c.deadline)
}
