package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/pipeline"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/runners/git"
)

func (a *app) initCICommand() *cobra.Command {
	var p pipeline.Pipeline
	var service string
	var toOutput bool
	cmd := &cobra.Command{
		Use:   "ci [-- CMD...]",
		Short: "Write a workflow that gates each change on its benchmarks",
		Long: `Write a workflow for GitHub Actions, or a pipeline for GitLab CI, that runs
"benchledger ci". The command is the one given, else the one under [measure] in
benchledger.toml, else that of the harness which the project uses: Go, cargo,
pytest-benchmark, Vitest or Google Benchmark. Nothing is overwritten.`,
		Example: `  benchledger init ci
  benchledger init ci --pages
  benchledger init ci --service gitlab -- make bench`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
				return errors.New(`give "--" before a command`)
			}
			return nil
		},
	}
	cmd.Flags().Var(choiceOf(&service, string(pipeline.GitHub), string(pipeline.GitLab)), "service", "where it runs (default: GitLab if the remote or the files suggest it)")
	completeFlag(cmd, "service", fixedChoices(pipeline.GitHub, pipeline.GitLab))
	cmd.Flags().BoolVar(&p.Pages, "pages", false, "also publish the dashboard on the service's Pages")
	cmd.Flags().BoolVar(&toOutput, "print", false, "write it to standard output, to add to a file that you have")
	return a.command(cmd, func(ctx context.Context, args []string) error {
		repo, err := git.Open(ctx, "")
		if err != nil {
			return err
		}
		p.Service = pipeline.Service(service)
		if err := a.planPipeline(ctx, repo, &p, args); err != nil {
			return err
		}
		text, err := p.Text()
		if err != nil {
			return err
		} else if toOutput {
			_, err = fmt.Fprint(a.stdout, text)
			return err
		}
		if err := createFile(filepath.Join(repo.Root, p.Path()), text); errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("%s exists, and is left alone; --print shows what to add to it", p.Path())
		} else if err != nil {
			return err
		}
		return a.print(report.Pipeline{File: p.Path(), Service: string(p.Service), Harness: p.Name, Command: p.Command, Pages: p.Pages}.Answer())
	})
}

func (a *app) planPipeline(ctx context.Context, repo *git.Repository, p *pipeline.Pipeline, argv []string) error {
	source, sourceErr := repo.Source(ctx)
	trunk, trunkErr := repo.Trunk(ctx)
	branch, branchErr := repo.Branch(ctx)
	folder, folderErr := repo.Subfolder(ctx, "")
	found, findErr := pipeline.Find(ctx, ".", git.Grep)
	_, configErr := a.config(ctx)
	if err := cmp.Or(sourceErr, trunkErr, branchErr, folderErr, findErr, configErr); err != nil {
		return err
	}
	_, noPipeline := os.Stat(filepath.Join(repo.Root, ".gitlab-ci.yml"))
	if p.Service == "" && !strings.Contains(source, "github") && (noPipeline == nil || strings.Contains(source, "gitlab")) {
		p.Service = pipeline.GitLab
	}
	p.Service, p.Branch, p.Ref = cmp.Or(p.Service, pipeline.GitHub), cmp.Or(trunk, branch, "main"), ownRef()
	p.Folder = strings.TrimSuffix(filepath.ToSlash(folder), "/")
	if len(found) > 0 {
		p.Harness = found[0]
	}
	switch {
	case len(argv) > 0:
		if i := slices.IndexFunc(found, func(h pipeline.Harness) bool { return strings.HasPrefix(h.Command, argv[0]+" ") }); i >= 0 {
			p.Harness = found[i]
		}
		p.Command = pipeline.Line(argv)
	case a.hasOwnCommand(ctx):
		p.Command = ""
	case len(found) == 0:
		return errors.New(`no benchmarks of Go, cargo, pytest-benchmark, Vitest or Google Benchmark were found here; give "--" and the command that runs yours`)
	case len(found) > 1:
		a.say("note", "there are benchmarks of %s too; for those, give their command after \"--\"", found[1].Name)
	}
	if strings.Contains(p.Command+p.Folder, "${{") || strings.ContainsAny(p.Command, "\r\n") {
		return errors.New("a workflow would not take this command as it is; put it in a script")
	}
	return nil
}

// ownRef names this build's source, so that a workflow keeps the version that wrote it.
func ownRef() string {
	b := thisBuild()
	if semver.IsValid(b.Version) && !module.IsPseudoVersion(b.Version) && semver.Build(b.Version) == "" {
		return b.Version
	}
	return cmp.Or(b.Commit, "main")
}

func createFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
