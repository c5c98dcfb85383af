package ledger

import (
	"cmp"
	"context"
	"math"
	"reflect"
	"regexp"
	"strconv"

	"github.com/benchledger/benchledger/ledger/internal/wire"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/runs"
)

// This file derives three things from each declaration in queries.go: the answer of
// a [Ledger], the request of a [Client] and the route of a server.

// queries has the method of each query. Ledger and Client embed it, and each sets its own field.
type queries struct {
	store  *Ledger
	server *Client
}

// question is one use of a query whose options are O.
type question[O any] struct {
	Scope
	// name is what the path names besides the project, such as a run or a baseline.
	name    string
	options O
}

// none is the options of a query that has none.
type none struct{}

// answerer answers a question from a store.
type answerer[O, A any] func(context.Context, *Ledger, question[O]) (A, error)

// onView answers with a function of the projections.
func onView[O, A any](read func(*projections.View, question[O]) (A, error)) answerer[O, A] {
	return func(ctx context.Context, l *Ledger, q question[O]) (A, error) {
		return query(ctx, l, q.AsOf, func(v *projections.View) (A, error) { return read(v, q) })
	}
}

// onRun answers with a function of the projections and of the run that the question names.
func onRun[O, A any](read func(*projections.View, *runs.Run, O) (A, error)) answerer[O, A] {
	return func(ctx context.Context, l *Ledger, q question[O]) (A, error) {
		return queryRun(ctx, l, q.Scope, q.name, func(v *projections.View, run *runs.Run) (A, error) { return read(v, run, q.options) })
	}
}

// single declares a query whose answer is one value.
type single[O, A any] struct {
	wire.Route
	// params, unless nil, ties the route's parameters to the options. Those that a request leaves out are as in defaults.
	params   func(*O) wire.Params
	defaults O
	answer   answerer[O, A]
}

// list declares a query whose answer is a list, which its route serves in pages.
type list[O, T any] struct {
	wire.Route
	params func(*O) wire.Params
	answer answerer[O, []T]
	// limit, unless nil, is the option that bounds the list, so that a page costs less than the whole.
	limit func(*O) *int
	// start, unless nil, is the option that says where the list starts, and after gives its
	// value for the page that follows an item. Without them, a cursor counts items.
	start func(*O) *uint64
	after func(*T) uint64
	csv   func(*sheet.Writer, []T)
	// timeless lists are not in the log, and have no past.
	timeless bool
}

type declaration interface{ route(*Ledger) wire.Query }

var table []declaration

func declare[D declaration](d D) D {
	table = append(table, d)
	return d
}

// Queries returns the table of queries, for package server to make routes of.
func (l *Ledger) Queries() (all []wire.Query) {
	for _, d := range table {
		q := d.route(l)
		q.Role = cmp.Or(q.Role, string(RoleRead))
		all = append(all, q)
	}
	return all
}

// params returns the parameters of the options, which may be none.
func (q *question[O]) params(ofOptions func(*O) wire.Params) wire.Params {
	if ofOptions == nil {
		return nil
	}
	return ofOptions(&q.options)
}

var wildcard = regexp.MustCompile(`\{\w+\}`)

// request returns what a client sends to ask the question.
func (q *question[O]) request(r wire.Route, ofOptions func(*O) wire.Params) exchange {
	x := exchange{params: append(q.params(ofOptions), q.AsOf.param()), path: wildcard.ReplaceAllStringFunc(r.Path, func(name string) string {
		if name == "{project}" {
			return wire.Segment(q.Project)
		}
		return wire.Segment(q.name)
	})}
	if r.Form {
		return x.asForm()
	}
	return x
}

func (d *single[O, A]) ask(ctx context.Context, of queries, s Scope, name string, o O) (A, error) {
	q := question[O]{s, name, o}
	if of.store != nil {
		return d.answer(ctx, of.store, q)
	}
	return fetch[A](ctx, of.server, q.request(d.Route, d.params))
}

func (d *list[O, T]) ask(ctx context.Context, of queries, s Scope, name string, o O) ([]T, error) {
	q := question[O]{s, name, o}
	if of.store != nil {
		return d.answer(ctx, of.store, q)
	}
	x, limit := q.request(d.Route, d.params), 0
	if d.limit != nil {
		limit = max(*d.limit(&o), 0)
	}
	x.params = append(x.params, wire.Fixed("limit", strconv.Itoa(limit)))
	page, err := fetch[wire.Page[T]](ctx, of.server, x)
	return page.Items, err
}

func (d *single[O, A]) route(l *Ledger) wire.Query {
	bind := func(project, name string, _ bool) (wire.Params, func(context.Context) (wire.Answer, error)) {
		q := question[O]{Scope{Project: project}, name, d.defaults}
		return append(q.params(d.params), q.AsOf.param()), func(ctx context.Context) (wire.Answer, error) {
			answer, err := d.answer(ctx, l, q)
			return wire.Answer{JSON: answer}, err
		}
	}
	return wire.Query{Route: d.Route, Answer: reflect.TypeFor[A](), Bind: bind}
}

func (d *list[O, T]) route(l *Ledger) wire.Query {
	const unset, defaultLimit = -1, 100
	bind := func(project, name string, asCSV bool) (wire.Params, func(context.Context) (wire.Answer, error)) {
		q := question[O]{Scope: Scope{Project: project}, name: name}
		limit, start := unset, wire.Cursor{}
		params := append(q.params(d.params), wire.Paging(&limit, &start)...)
		if !d.timeless {
			params = append(params, q.AsOf.param())
		}
		if d.csv != nil {
			params = append(params, wire.Format(&asCSV))
		} else {
			asCSV = false
		}
		return params, func(ctx context.Context) (wire.Answer, error) {
			if limit == unset && !asCSV { // a table has no place to say that it is cut
				limit = defaultLimit
			}
			page, err := d.page(ctx, l, q, start, min(max(limit, 0), math.MaxInt32/2))
			if asCSV {
				return wire.Answer{CSV: func(w *sheet.Writer) { d.csv(w, page.Items) }, Next: page.Next}, err
			}
			return wire.Answer{JSON: page, Next: page.Next}, err
		}
	}
	return wire.Query{Route: d.Route, Answer: reflect.TypeFor[wire.Page[T]](), HasCSV: d.csv != nil, Bind: bind}
}

// page returns limit items from a cursor on, or all of them if limit is 0.
func (d *list[O, T]) page(ctx context.Context, l *Ledger, q question[O], start wire.Cursor, limit int) (page wire.Page[T], err error) {
	if start.From != 0 {
		q.AsOf = AtPosition(start.Position)
	}
	if page.Position, err = l.Position(ctx, q.AsOf); err != nil {
		return page, err
	}
	q.AsOf = AtPosition(page.Position)
	skip := 0
	if d.start == nil {
		skip = int(min(start.From, math.MaxInt32/2))
	} else if start.From != 0 {
		*d.start(&q.options) = start.From
	}
	if d.limit != nil && limit > 0 {
		*d.limit(&q.options) = skip + limit + 1 // one more shows that there is a next page
	}
	items, err := d.answer(ctx, l, q)
	page.Items = items[min(skip, len(items)):]
	if limit > 0 && len(page.Items) > limit {
		page.Items = page.Items[:limit]
		next := wire.Cursor{Position: page.Position, From: uint64(skip + limit)}
		if d.after != nil {
			next.From = d.after(&page.Items[limit-1])
		}
		page.Next = next.String()
	}
	return page, err
}
