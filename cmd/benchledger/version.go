package main

import (
	"cmp"
	"context"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
	"golang.org/x/mod/module"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger"
)

// 'make dist' sets these through the linker.
var stampedVersion, stampedCommit string

func thisBuild() report.Build {
	var version, commit string
	if info, ok := debug.ReadBuildInfo(); ok {
		version, commit = recordedSource(info)
	}
	return report.Build{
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

func (a *app) versionCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:   "version",
		Short: "Print the build and the store format",
		Long: `Print this binary's version, commit, Go version and platform, and the store format:
the one that it writes, and the newest that it reads. It opens no store.`,
		Example: `  benchledger version
  benchledger version -o json`,
	}, func(context.Context, []string) error {
		return a.print(thisBuild().Answer())
	})
}
