package main

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
	"golang.org/x/mod/module"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/ledger"
)

// 'make dist' sets these through the linker.
var stampedVersion, stampedCommit string

// buildFacts say what a binary was made from.
type buildFacts struct {
	Version string `json:"version"`
	// Commit is empty where Go does not record one, as after 'go install' of a tag.
	Commit      string `json:"commit,omitzero"`
	Go          string `json:"go"`
	Platform    string `json:"platform"`
	StoreFormat int    `json:"store_format"`
}

func thisBuild() buildFacts {
	var version, commit string
	if info, ok := debug.ReadBuildInfo(); ok {
		version, commit = recordedSource(info)
	}
	return buildFacts{
		Version: cmp.Or(stampedVersion, version, "devel"), Commit: cmp.Or(stampedCommit, commit),
		Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH, StoreFormat: ledger.Format,
	}
}

// recordedSource returns what Go knew of the source. Either may be empty.
func recordedSource(info *debug.BuildInfo) (version, commit string) {
	if info.Main.Version != "(devel)" {
		version = info.Main.Version
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			return version, setting.Value
		}
	}
	commit, _ = module.PseudoVersionRev(version) // other versions name no commit
	return version, commit
}

func version() string { return thisBuild().Version }

func (b buildFacts) String() string {
	source := b.Version
	if b.Commit != "" {
		source += fmt.Sprintf(", commit %.12s", b.Commit)
	}
	return fmt.Sprintf("%s, %s %s, store format %d", source, b.Go, b.Platform, b.StoreFormat)
}

func (a *app) versionCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:   "version",
		Short: "Print the build and the store format",
		Long: `Print this binary's version, commit, Go version and platform, and the store format:
the one that it writes, and the newest that it reads. It opens no store.`,
		Example: `  benchledger version
  benchledger version -o json`,
	}, func(context.Context, []string) error {
		b := thisBuild()
		return a.print(output{b, func(p *render.Page) {
			p.Line(render.Plain, "benchledger version %s", b)
		}, "version commit go platform store_format", func(c *render.CSV) {
			c.Row(render.String(b.Version), render.String(b.Commit), render.String(b.Go), render.String(b.Platform), render.Int(b.StoreFormat))
		}})
	})
}
