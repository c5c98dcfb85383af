package csv

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/harness"
)

// oneSitting is how far apart a run's rows can be before they look like several runs.
const oneSitting = 12 * time.Hour

// times reads the time column. A date such as 01/02/2024 has two readings, so
// the column's other dates must show whether the day or the month comes first.
type times struct{ cells []timeCell }

type timeCell struct {
	report  *harness.Report
	written string
	line    int
}

func (t *times) add(report *harness.Report, written string, line int) {
	if n := len(t.cells); written != "" && (n == 0 || t.cells[n-1].report != report || t.cells[n-1].written != written) {
		t.cells = append(t.cells, timeCell{report, strings.Clone(written), line})
	}
}

// settle gives each report the earliest time of its rows.
func (t *times) settle(f *harness.File) error {
	var order dateOrder
	for _, c := range t.cells {
		order.learn(c.written)
	}
	parsed, warned := map[string]time.Time{}, false
	for _, c := range t.cells {
		at, ok := parsed[c.written]
		if !ok {
			var err error
			if at, err = order.parse(c.written); err != nil {
				return f.At(c.line).Errorf("the time %.60q %w; write it like 2026-01-05T10:00:00Z or 2026-01-05", c.written, err)
			}
			parsed[c.written] = at
			f.NoteTime(c.written)
		}
		earliest := c.report.Time
		if !warned && !earliest.IsZero() && at.Sub(earliest.Std()).Abs() > oneSitting {
			warned = true
			f.Warnf(c.line, "rows more than %.0f hours apart are one run, since only the revision column separates runs", oneSitting.Hours())
		}
		if earliest.IsZero() || at.Before(earliest.Std()) {
			c.report.Time = events.At(at)
		}
	}
	return nil
}

var (
	yearLast  = regexp.MustCompile(`^(\d\d?)([-/.]) ?(\d\d?)[-/.] ?(\d{4})\b(.*)$`)
	yearFirst = regexp.MustCompile(`^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(.*)$`)

	errNotTime       = errors.New("is not a date and time")
	errAmbiguousDate = errors.New("is ambiguous, since the day or the month may come first")
)

// dateOrder records what the clear dates of a column have shown.
type dateOrder struct{ dayFirst, monthFirst bool }

func (o *dateOrder) learn(written string) {
	if len(written) > 4 && written[4] == '-' && written[1] != '-' && written[2] != '-' {
		return // year first, as nearly always
	}
	if m := yearLast.FindStringSubmatch(written); m != nil {
		pastDecember := func(digits string) bool { return len(digits) == 2 && digits > "12" }
		o.dayFirst = o.dayFirst || pastDecember(m[1])
		o.monthFirst = o.monthFirst || pastDecember(m[3])
	}
}

// parse reads a time. One without a zone is in UTC.
func (o dateOrder) parse(written string) (time.Time, error) {
	at, err := time.Parse(time.RFC3339Nano, written)
	if err != nil {
		if at, err = o.parseLoose(written); err != nil {
			return at, err
		}
	}
	if at.Year() < 1700 || at.Year() > 2200 {
		return at, errors.New("is out of range")
	}
	return at, nil
}

var (
	punctuation = strings.NewReplacer(",", " ", "\u202f", " ", "\u00a0", " ")
	dateLayouts = []string{
		"2006-1-2", "20060102", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "Jan 2 2006", "January 2 2006",
		"Mon 2 Jan 2006", "Monday 2 January 2006", "Monday January 2 2006",
	}
	clockLayouts = []string{" 15:04:05", "T15:04:05", " 15:04", "T15:04", "T150405", " 3:04:05 PM", " 3:04 PM"}
	// Of the zone names only UTC and GMT mean the same everywhere.
	zoneLayouts = []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC", " GMT", " -0700 MST"}
	// These are how git log and date print a time.
	otherLayouts = []string{"Mon Jan 2 15:04:05 2006 -0700", "Mon Jan 2 15:04:05 UTC 2006", "Mon Jan 2 15:04:05 2006"}
)

func (o dateOrder) parseLoose(written string) (time.Time, error) {
	if n, err := strconv.ParseInt(written, 10, 64); err == nil && len(written) == 10 {
		return time.Unix(n, 0), nil
	} else if err == nil && len(written) == 13 {
		return time.UnixMilli(n), nil
	}
	written = strings.ToUpper(strings.Join(strings.Fields(punctuation.Replace(written)), " "))
	if m := yearFirst.FindStringSubmatch(written); m != nil {
		written = m[1] + "-" + m[2] + "-" + m[3] + m[4]
	} else if m := yearLast.FindStringSubmatch(written); m != nil {
		day, month := m[1], m[3]
		switch {
		case o.monthFirst && !o.dayFirst:
			day, month = month, day
		case o.dayFirst && !o.monthFirst, strings.TrimLeft(day, "0") == strings.TrimLeft(month, "0"):
		case m[2] != "." || o.monthFirst: // no country writes the month first with points
			return time.Time{}, errAmbiguousDate
		}
		written = m[4] + "-" + month + "-" + day + m[5]
	}
	for _, layout := range layouts() {
		if at, err := time.Parse(layout, written); err == nil {
			return at, nil
		}
	}
	return time.Time{}, errNotTime
}

var layouts = sync.OnceValue(func() (all []string) {
	for _, date := range dateLayouts {
		all = append(all, date)
		for _, clock := range clockLayouts {
			for _, zone := range zoneLayouts {
				all = append(all, date+clock+zone)
			}
		}
	}
	return append(all, otherLayouts...)
})
