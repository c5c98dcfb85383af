package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"

	"golang.org/x/term"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
)

var formats = []report.Format{report.Text, report.JSON, report.Markdown, report.CSV}

// formatValue is the flag --output.
type formatValue report.Format

func (f *formatValue) String() string { return string(*f) }
func (*formatValue) Type() string     { return "FORMAT" }

func (f *formatValue) Set(s string) error {
	if !slices.Contains(formats, report.Format(s)) {
		return errors.New("choose text, json, markdown or csv")
	}
	*f = formatValue(s)
	return nil
}

// printer writes to out what will end up on standard output.
func (a *app) printer(out io.Writer) report.Printer {
	terminal := isTerminal(a.stdout)
	return report.Printer{Out: out, Format: a.format, Terminal: terminal, Colour: terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

func (a *app) print(answer report.Answer) error {
	a.warn(answer.Warnings)
	return a.printer(a.stdout).Print(answer)
}

// warn shows the first warnings. JSON output has them all.
func (a *app) warn(warnings []string) {
	const most = 20
	for _, warning := range warnings[:min(len(warnings), most)] {
		a.say("warning", "%s", warning)
	}
	if len(warnings) > most {
		a.say("warning", "and %d more", len(warnings)-most)
	}
}

func (a *app) hints() (h report.Hints) {
	for _, flag := range [][2]string{{"--store", a.storeFlag}, {"--server", a.serverFlag}, {"--server-ca", a.serverCAFlag}, {"--project", a.projectFlag}} {
		if flag[1] != "" {
			h = append(h, flag[:]...)
		}
	}
	return h
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// limitFor returns how many items to fetch: the flag's value if it was given, and
// otherwise a screenful for people and everything for programs.
func (a *app) limitFor(flag limitValue, screenful int) int {
	switch {
	case flag >= 0:
		return int(flag)
	case a.format.ForPeople():
		return screenful
	}
	return 0
}

// oneMore asks for an item beyond a limit, to learn whether there are more.
func oneMore(limit int) int {
	if limit == 0 {
		return 0
	}
	return limit + 1
}

// limitValue is a flag for a count of items, which is -1 until it is given.
type limitValue int

func (l *limitValue) String() string {
	if *l < 0 {
		return ""
	}
	return fmt.Sprint(int(*l))
}

func (*limitValue) Type() string { return "N" }

func (l *limitValue) Set(s string) error {
	n, err := strconv.ParseUint(s, 10, 30)
	if err != nil {
		return errors.New("give a count, or 0 for all")
	}
	*l = limitValue(n)
	return nil
}
