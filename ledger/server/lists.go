package server

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/wire"
	"github.com/benchledger/benchledger/ledger/sheet"
)

const defaultLimit = 100

// cursor is where a page starts. Its position holds all pages to one moment, so
// that appends in between neither repeat an item nor hide one.
type cursor struct{ position, from uint64 }

func (c cursor) String() string { return fmt.Sprintf("%d-%d", c.position, c.from) }

func parseCursor(s string) (c cursor, err error) {
	position, from, _ := strings.Cut(s, "-")
	c.position, err = strconv.ParseUint(position, 10, 62)
	if err == nil {
		c.from, err = strconv.ParseUint(from, 10, 62)
	}
	if err != nil || c.from == 0 {
		return c, fmt.Errorf(`%.40q is not the "next" of a page`, s)
	}
	return c, nil
}

// list is a route's list.
type list[T any] struct {
	// ask returns the parameters, and how to fetch at least the first most items, or all if most is 0.
	ask func(*call) (wire.Params, func(from uint64, most int) ([]T, error))
	// after, if set, says where the page that follows an item starts, and fetching
	// starts at from. Without it, from counts items, and fetching starts at the first.
	after func(*T) uint64
	csv   func(*sheet.Writer, []T)
	// timeless lists are not in the log, and have no past.
	timeless bool
}

func (l list[T]) handler() handler {
	h := handler{gives: []content{jsonOf[wire.Page[T]]()}, bind: l.bind}
	if l.csv != nil {
		h.gives = append(h.gives, content{media: wire.CSV})
	}
	return h
}

func (l list[T]) bind(c *call) (wire.Params, func() error) {
	var start cursor
	var asCSV bool
	limit := -1
	params, fetch := l.ask(c)
	params = append(params,
		wire.Count("limit", &limit, "The most items on a page, or 0 for all; by default 100 as JSON, and all as CSV"),
		wire.Parsed("cursor", &start, parseCursor, cursor.String, `The "next" of the page before`))
	if !l.timeless {
		params = append(params, c.asOf())
	}
	if l.csv != nil {
		params = append(params, c.wantsCSV(&asCSV))
	}
	return params, func() error {
		if limit < 0 && !asCSV { // a table has no place to say that it is cut
			limit = defaultLimit
		}
		page, err := await(c, func() (wire.Page[T], error) { return l.page(c, fetch, start, min(max(limit, 0), math.MaxInt32/2)) })
		if err != nil {
			return err
		}
		if page.Next != "" {
			query := c.request.URL.Query()
			query.Set("cursor", page.Next)
			c.out.Header().Set("Link", "<?"+query.Encode()+`>; rel="next"`)
		}
		if asCSV {
			return c.stream(wire.CSV, func(out io.Writer) error {
				w := sheet.NewWriter(out)
				l.csv(w, page.Items)
				return w.Flush()
			})
		}
		return sendJSON(c, page)
	}
}

func (l list[T]) page(c *call, fetch func(uint64, int) ([]T, error), start cursor, limit int) (page wire.Page[T], err error) {
	if start.from != 0 {
		c.scope.AsOf = ledger.AtPosition(start.position)
	}
	if page.Position, err = c.ledger.Position(c.ctx, c.scope.AsOf); err != nil {
		return page, err
	}
	c.scope.AsOf = ledger.AtPosition(page.Position)
	skip, most := 0, 0
	if l.after == nil {
		skip = int(min(start.from, math.MaxInt32/2))
	}
	if limit > 0 {
		most = skip + limit + 1 // one more shows that there is a next page
	}
	items, err := fetch(start.from, most)
	page.Items = items[min(skip, len(items)):]
	if limit > 0 && len(page.Items) > limit {
		page.Items = page.Items[:limit]
		next := cursor{page.Position, uint64(skip + limit)}
		if l.after != nil {
			next.from = l.after(&page.Items[limit-1])
		}
		page.Next = next.String()
	}
	return page, err
}

// whole is for a list that the ledger returns in one piece.
func whole[T any](ask question[[]T]) func(*call) (wire.Params, func(uint64, int) ([]T, error)) {
	return func(c *call) (wire.Params, func(uint64, int) ([]T, error)) {
		params, fetch := ask(c)
		return params, func(uint64, int) ([]T, error) { return fetch() }
	}
}
