package main

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var (
	// A call ends with its line, its code span or the next shell operator.
	manualCall   = regexp.MustCompile("(?m)(?:^|[\\s(`])benchledger ([^\n`|;)#<>]+)")
	manualQuoted = regexp.MustCompile(`'[^'\n]*'|"[^"\n]*"`)
	manualSpan   = regexp.MustCompile("`[^`]+`")
)

// unknownInCalls lists the commands and flags that a text calls benchledger with, and that it lacks.
func unknownInCalls(text string) (unknown []string) {
	text = manualQuoted.ReplaceAllString(strings.ReplaceAll(text, "\\\n", ""), "QUOTED")
	for _, call := range manualCall.FindAllStringSubmatch(text, -1) {
		own, _, _ := strings.Cut(call[1], " -- ")
		words := strings.Fields(own)
		if len(words) == 0 || words[0] == "COMMAND" {
			continue
		}
		root := (&app{stdout: io.Discard, stderr: io.Discard}).root()
		root.InitDefaultHelpCmd()
		cmd, rest, err := root.Find(words)
		if err != nil || cmd.HasSubCommands() && len(rest) > 0 && rest[0][0] != '-' && !strings.Contains(cmd.Use, rest[0]) {
			unknown = append(unknown, strings.Join(words, " "))
			continue
		}
		cmd.InitDefaultHelpFlag()
		cmd.InitDefaultVersionFlag()
		cmd.Flags().AddFlagSet(cmd.InheritedFlags())
		for _, word := range rest {
			name, _, _ := strings.Cut(word, "=")
			long, isLong := strings.CutPrefix(name, "--")
			isShort := !isLong && len(name) == 2 && name[0] == '-'
			if isLong && cmd.Flags().Lookup(long) == nil || isShort && cmd.Flags().ShorthandLookup(name[1:]) == nil {
				unknown = append(unknown, fmt.Sprintf("%s %s", cmd.Name(), name))
			}
		}
	}
	return unknown
}

// TestManualNamesRealCommands also covers what does not run: skipped blocks, CI recipes and code in sentences.
func TestManualNamesRealCommands(t *testing.T) {
	eachManualPage(t, func(t *testing.T, page manualPage) {
		for _, block := range page.blocks {
			if block.language == "sh" || block.language == "yaml" {
				assert.Empty(t, unknownInCalls(block.text), "line %d", block.line)
			}
		}
		for _, span := range manualSpan.FindAllString(page.prose, -1) {
			if !strings.HasPrefix(span, "`benchledger store format") { // the content of a file
				assert.Empty(t, unknownInCalls(span))
			}
		}
	})
}

func TestManualFindsUnknownCommands(t *testing.T) {
	assert.Equal(t, []string{"absent a", "token mint", "check --absent", "runs -x"}, unknownInCalls(`benchledger absent a
		x=$(benchledger token mint)
		benchledger check --record=true -o json \
		  --absent -- go test --other
		benchledger log --after 1 | benchledger runs -x
		benchledger ab 'gzip -1' 'gzip --best' # --comment`))
}
