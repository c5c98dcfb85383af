package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
)

// check says what is wrong with a command's output.
type check func(out []byte) error

func expect[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("%s: got %v, and not %v", what, got, want)
	}
	return nil
}

// occurs checks how often the output has some text.
func occurs(text string, times int) check {
	return func(out []byte) error {
		return expect(fmt.Sprintf("count of %q", text), bytes.Count(out, []byte(text)), times)
	}
}

// answers checks JSON output, of which T has the fields that matter.
func answers[T any](judge func(T) error) check {
	return func(out []byte) error {
		var answer T
		if err := json.Unmarshal(out, &answer); err != nil {
			return err
		}
		return judge(answer)
	}
}

func recorded(results int) check {
	return answers(func(a struct{ Recorded int }) error { return expect("results recorded", a.Recorded, results) })
}

func hasPoints(points int) check {
	return answers(func(a struct{ Series []struct{ Points []struct{} } }) error {
		if err := expect("series", len(a.Series), 1); err != nil {
			return err
		}
		return expect("points", len(a.Series[0].Points), points)
	})
}

func compared(series int) check {
	return answers(func(a struct{ Units []struct{} }) error { return expect("series compared", len(a.Units), series) })
}

var verdictCounts, digits = regexp.MustCompile(`(?m)^Against history:.*`), regexp.MustCompile(`\d+`)

// judgedInText adds up the counts of verdicts that check prints.
func judgedInText(series int) check {
	return func(out []byte) error {
		var sum int
		for _, count := range digits.FindAll(verdictCounts.Find(out), -1) {
			n, err := strconv.Atoi(string(count))
			if err != nil {
				return err
			}
			sum += n
		}
		return expect("series judged", sum, series)
	}
}

func hasEvents(events uint64) check {
	return answers(func(a struct{ Events uint64 }) error { return expect("events", a.Events, events) })
}

// proves checks that a proof has a run's results. Whether it holds is for the tests of verify.
func proves(run string, results int) check {
	return answers(func(a struct {
		Run    string
		Events []struct{}
	},
	) error {
		return errors.Join(expect("run", a.Run, run), expect("has every result", len(a.Events) > results, true))
	})
}

// shows checks text that is meant for people.
func shows(text string) check {
	return func(out []byte) error {
		if !bytes.Contains(out, []byte(text)) {
			return fmt.Errorf("the output lacks %q:\n%.1000s", text, out)
		}
		return nil
	}
}
