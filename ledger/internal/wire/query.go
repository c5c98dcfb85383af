package wire

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/ledger/sheet"
)

// The paths below which most routes are. A word in braces is a wildcard.
const (
	ProjectPath = Root + "/projects/{project}"
	RunPath     = ProjectPath + "/runs/{run}"
	ContestPath = ProjectPath + "/contests/{contest}"
)

// Route says where an operation is, and who may call it.
type Route struct {
	// ID names the operation in the OpenAPI file, and never changes.
	ID, Path, Summary string
	// Role is the least that may call it. With none, anyone may.
	Role string
	// Confined says that the operation shows a token for one project nothing of the
	// others. Without it, or {project} in the path, such a token is refused.
	Confined bool
	// Form lets the parameters also be posted as a form, since they may not fit in a URL.
	Form bool
	// ReadsLog says that the work unpacks entries of the log, for which the server sets memory aside.
	ReadsLog bool
}

// Query is a row of the ledger's table of queries, as the server needs it.
type Query struct {
	Route
	// Answer is the type of the answer in JSON.
	Answer reflect.Type
	HasCSV bool
	// Bind returns the parameters of one request, and the function that answers it once they are
	// set. name is the value of the path's wildcard other than {project}, if it has one.
	Bind func(project, name string, acceptsCSV bool) (Params, func(context.Context) (Answer, error))
}

// Answer is the answer to a [Query].
type Answer struct {
	// CSV is set if that was asked for, and JSON otherwise.
	JSON any
	CSV  func(*sheet.Writer)
	// Next is the cursor of a list's next page, if there is one.
	Next string
}

// Cursor is where a page starts. Its position holds all pages to one moment, so
// that appends in between neither repeat an item nor hide one.
type Cursor struct{ Position, From uint64 }

func (c Cursor) String() string { return fmt.Sprintf("%d-%d", c.Position, c.From) }

// ParseCursor reads what [Cursor.String] returned.
func ParseCursor(s string) (c Cursor, err error) {
	position, from, _ := strings.Cut(s, "-")
	c.Position, err = strconv.ParseUint(position, 10, 62)
	if err == nil {
		c.From, err = strconv.ParseUint(from, 10, 62)
	}
	if err != nil || c.From == 0 {
		return c, fmt.Errorf(`%.40q is not the "next" of a page`, s)
	}
	return c, nil
}

// Paging picks a page of a list.
func Paging(limit *int, start *Cursor) Params {
	return Params{
		Count("limit", limit, "The most items on a page, or 0 for all; by default 100 as JSON, and all as CSV"),
		parsed("cursor", start, ParseCursor, Cursor.String, `The "next" of the page before`),
	}
}

// Format chooses between JSON and CSV.
func Format(csv *bool) Param {
	return parsed("format", csv, func(s string) (bool, error) {
		if s != "csv" && s != "json" {
			return false, errors.New("choose json or csv")
		}
		return s == "csv", nil
	}, func(bool) string { return "csv" }, "json or csv; by default what the Accept header asks for")
}

// AsOf is the moment that a request asks about.
func AsOf[T interface {
	comparable
	fmt.Stringer
}](v *T, parse func(string) (T, error)) Param {
	return parsed("as_of", v, parse, T.String, "Answer as the ledger stood at a position, a time or the end of a date")
}
