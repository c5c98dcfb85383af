package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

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
