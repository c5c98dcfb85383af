package count

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// line is a line of source code, as part of a function.
type line struct{ file, function, number string }

// parseCachegrind reads Cachegrind's output, and holds it to its own summary.
func parseCachegrind(output string) (map[line]uint64, error) {
	cut := errors.New("the file is cut short")
	start := strings.LastIndex(output, "\nevents: Ir") // the command before it may have several lines
	if start < 0 || !strings.HasSuffix(output, "\n") {
		return nil, cut
	}
	lines, at, total := map[line]uint64{}, line{}, uint64(0)
	for text := range strings.Lines(output[start+1:]) {
		text = strings.TrimSpace(text)
		first, rest, _ := strings.Cut(text, " ")
		switch {
		case first == "events:":
		case strings.HasPrefix(text, "fl="):
			at.file = text[len("fl="):]
		case strings.HasPrefix(text, "fn="):
			at.function, _, _ = strings.Cut(text[len("fn="):], "@@") // the symbol's version
		case first == "summary:":
			if total == 0 || rest != strconv.FormatUint(total, 10) {
				return nil, fmt.Errorf("the lines add up to %d, and the summary says %.40s", total, rest)
			}
			return lines, nil
		default:
			n, err := strconv.ParseUint(rest, 10, 64)
			if err != nil || total+n < total {
				return nil, fmt.Errorf("%.80q is not a line's number and its count", text)
			}
			at.number = first
			lines[at] += n
			total += n
		}
	}
	return nil, cut
}
