package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

type section struct {
	name    string
	measure func(*bench, context.Context) error
	needs   []peer
}

var sections = []section{
	{"ingest", (*bench).ingest, []peer{postgres, sqlite}},
	{"verdicts", (*bench).verdicts, []peer{postgres}},
	{"rebuild", (*bench).rebuild, []peer{postgres}},
	{"shapes", (*bench).shapes, nil},
	{"queries", (*bench).queries, []peer{sqlite}},
	{"files", (*bench).files, []peer{benchstat}},
	{"commands", (*bench).commands, nil},
	{"pages", (*bench).pages, nil},
	{"repositories", (*bench).repositories, nil},
	{"serving", (*bench).serving, nil},
	{"scale", (*bench).scale, nil},
}

func sectionNames() (names []string) {
	for _, s := range sections {
		names = append(names, s.name)
	}
	return names
}

func chooseSections(list string) (chosen []section, _ error) {
	if list == "" {
		return sections, nil
	}
	for name := range strings.SplitSeq(list, ",") {
		i := slices.Index(sectionNames(), name)
		if i < 0 {
			return nil, fmt.Errorf("%q is not a section; there are %s", name, strings.Join(sectionNames(), ", "))
		}
		chosen = append(chosen, sections[i])
	}
	return chosen, nil
}
