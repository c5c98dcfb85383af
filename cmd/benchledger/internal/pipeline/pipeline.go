// Package pipeline writes the CI configuration that runs a project's benchmarks.
package pipeline

import (
	"cmp"
	"embed"
	"regexp"
	"strconv"
	"strings"
	"text/template"
)

//go:embed *.tmpl
var files embed.FS

var templates = template.Must(template.New("").Delims("<<", ">>").Funcs(template.FuncMap{"scalar": scalar, "shell": shell}).ParseFS(files, "*.tmpl"))

// Service is where the pipeline runs.
type Service string

// The services.
const (
	GitHub Service = "github"
	GitLab Service = "gitlab"
)

// Pipeline is what there is to choose.
type Pipeline struct {
	Service Service
	// Harness has no Command if the project names its own.
	Harness
	// Branch is the default one, and Ref the tag or commit of benchledger.
	Branch, Ref string
	// Folder is where to measure, from the top of the checkout.
	Folder string
	// Pages publishes the dashboard.
	Pages bool
}

// Path returns where the file belongs, from the top of the checkout.
func (p Pipeline) Path() string {
	if p.Service == GitLab {
		return ".gitlab-ci.yml"
	}
	return ".github/workflows/benchmarks.yml"
}

// Text returns the file.
func (p Pipeline) Text() (string, error) {
	var text strings.Builder
	p.Image = cmp.Or(p.Image, "buildpack-deps:stable")
	err := templates.ExecuteTemplate(&text, string(p.Service)+".tmpl", p)
	return text.String(), err
}

var (
	plainScalar = regexp.MustCompile(`^[a-zA-Z][\w ./=^$'"*-]*[\w./']$`)
	keyword     = regexp.MustCompile(`(?i)^(on|off|yes|no|true|false|null)$`)
	plainWord   = regexp.MustCompile(`^[\w./=-]+$`)
)

// scalar writes text as YAML reads it back, also within brackets.
func scalar(text string) string {
	if plainScalar.MatchString(text) && !keyword.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

func shell(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Line joins arguments into a line of shell.
func Line(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = shell(word)
	}
	return strings.Join(words, " ")
}
