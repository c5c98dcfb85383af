package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/dashboard"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
)

func (a *app) siteCommand() *cobra.Command {
	var runs uint16
	cmd := folderArgument(&cobra.Command{
		Use:   "site DIR",
		Short: "Write the dashboard as static pages",
		Long: `Write a project's dashboard as files that work under any path, such as on GitHub
Pages, or straight from the disk. A later call replaces and removes the files that
an earlier one wrote, and never any others.`,
		Example: `  benchledger site public
  benchledger site public --runs 0 --as-of 2026-01-31`,
	})
	cmd.Flags().Uint16Var(&runs, "runs", 100, "give pages to the latest `N` runs, or to all for 0; charts show every run")
	return a.question(cmd, func(ctx context.Context, s *session, args []string) (r report.Answer, err error) {
		projects, err := s.Projects(ctx, s.AsOf)
		if err != nil {
			return r, err
		}
		if !slices.Contains(projects, s.Project) { // CI would publish an empty site in place of the real one
			return r, fmt.Errorf("project %s has no events, so %s is left as it is", s.Project, args[0])
		}
		folder, err := openSiteFolder(args[0])
		if err != nil {
			return r, err
		}
		defer func() { err = errors.Join(err, folder.close()) }()
		if err := dashboard.Export(ctx, s.API, s.Scope, int(runs), folder.write); err != nil {
			return r, err
		}
		removed, err := folder.sweep()
		return report.Site{Folder: args[0], Files: len(folder.written), Removed: removed}.Answer(), err
	})
}

// siteList is the file that names a site's own files, one a line.
const siteList = ".benchledger-site"

var siteFileName = regexp.MustCompile(`^[a-z0-9-]+\.(html|json|csv|svg|css|js)$`)

// siteFolder is a folder that may hold other files besides a site's.
type siteFolder struct {
	root         *os.Root
	list         *os.File
	own, written map[string]bool
}

func openSiteFolder(dir string) (*siteFolder, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	f := &siteFolder{root: root, own: map[string]bool{}, written: map[string]bool{}}
	if info, err := root.Lstat(siteList); err == nil && !info.Mode().IsRegular() {
		return nil, errors.Join(f.foreign(siteList), f.close())
	}
	text, err := root.ReadFile(siteList)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, errors.Join(err, f.close())
	}
	for name := range strings.FieldsSeq(string(text)) {
		if siteFileName.MatchString(name) {
			f.own[name] = true
		}
	}
	return f, nil
}

func (f *siteFolder) foreign(name string) error {
	return fmt.Errorf("%s was not written by 'benchledger site'; move it, or choose another folder", filepath.Join(f.root.Name(), name))
}

// write makes a new file, so that it never writes through a link.
func (f *siteFolder) write(name string, body []byte) error {
	if err := f.claim(name); err != nil {
		return err
	}
	file, err := f.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	f.written[name] = true
	_, err = file.Write(body)
	return errors.Join(err, file.Close())
}

// claim frees a name. It is listed before its file is made, so that a call which is cut short leaves no file that the list lacks.
func (f *siteFolder) claim(name string) (err error) {
	if f.own[name] {
		return f.remove(name)
	}
	if _, err := f.root.Lstat(name); err == nil {
		return f.foreign(name)
	}
	if f.list == nil {
		f.list, err = f.root.OpenFile(siteList, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
		if err != nil {
			return err
		}
	}
	_, err = fmt.Fprintln(f.list, name)
	return err
}

func (f *siteFolder) remove(name string) error {
	if err := f.root.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// sweep removes what an earlier call wrote and this one did not.
func (f *siteFolder) sweep() (removed int, _ error) {
	for name := range f.own {
		if !f.written[name] {
			if err := f.remove(name); err != nil {
				return removed, err
			}
			removed++
		}
	}
	return removed, f.root.WriteFile(siteList, []byte(strings.Join(slices.Sorted(maps.Keys(f.written)), "\n")+"\n"), 0o666)
}

func (f *siteFolder) close() (err error) {
	if f.list != nil {
		err = f.list.Close()
	}
	return errors.Join(err, f.root.Close())
}
