package server

import (
	"cmp"
	"io"
	"mime"
	"net/http"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/wire"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/projections/comparator"
)

// queryRoute makes the route of a row of the ledger's table of queries.
func queryRoute(q wire.Query) route {
	r := route{
		id: q.ID, method: http.MethodGet, path: q.Path, summary: q.Summary,
		role: ledger.Role(q.Role), confined: q.Confined, form: q.Form, readsLog: q.ReadsLog,
	}
	r.gives = []content{{wire.JSON, q.Answer}}
	if q.HasCSV {
		r.gives = append(r.gives, content{media: wire.CSV})
	}
	r.bind = func(c *call) (wire.Params, func() error) {
		var name string
		for wildcard, value := range c.values {
			if wildcard != "project" {
				name = value
			}
		}
		params, ask := q.Bind(c.scope.Project, name, c.accepts(wire.CSV))
		return params, func() error {
			answer, err := await(c, func() (wire.Answer, error) { return ask(c.ctx) })
			if err != nil {
				return err
			}
			return c.sendAnswer(answer)
		}
	}
	return r
}

func (c *call) sendAnswer(a wire.Answer) error {
	if a.Next != "" {
		query := c.request.URL.Query()
		query.Set("cursor", a.Next)
		c.out.Header().Set("Link", "<?"+query.Encode()+`>; rel="next"`)
	}
	if a.CSV == nil {
		return sendJSON(c, a.JSON)
	}
	return c.stream(wire.CSV, func(out io.Writer) error {
		w := sheet.NewWriter(out)
		a.CSV(w)
		return w.Flush()
	})
}

func missingAncestry(c *call, body *wire.Ancestry) (wire.Params, func() (wire.Commits, error)) {
	return nil, func() (wire.Commits, error) {
		missing, err := c.ledger.MissingAncestry(c.ctx, c.scope.Project, body.Chains)
		return wire.Commits{Commits: missing}, err
	}
}

var getResults = handler{
	gives: []content{{media: wire.JSONLines}, {media: wire.CSV}},
	bind: func(c *call) (wire.Params, func() error) {
		asCSV := c.accepts(wire.CSV)
		results := func(emit func(*events.Document) error) error {
			return c.ledger.Results(c.ctx, c.scope, c.values["run"], emit)
		}
		return wire.Params{c.asOf(), wire.Format(&asCSV)}, func() error {
			if asCSV {
				return c.stream(wire.CSV, func(out io.Writer) error {
					w := sheet.NewWriter(out)
					return cmp.Or(results(sheet.Results(w)), w.Flush())
				})
			}
			return c.stream(wire.JSONLines, func(out io.Writer) error {
				return results(func(d *events.Document) error {
					line, err := wire.Marshal(d)
					err = cmp.Or(err, c.ctx.Err())
					if err == nil {
						_, err = out.Write(line)
					}
					return err
				})
			})
		}
	},
}

// getAttachment gives a browser nothing to show or run, whatever the file holds.
var getAttachment = downloading(func(c *call) (wire.Params, string, func() ([]byte, error)) {
	return wire.Params{c.asOf()}, c.values["name"], func() ([]byte, error) { return c.ledger.Attachment(c.ctx, c.scope, c.values["run"], c.values["name"]) }
})

// downloading is a handler that answers with a user's file, which a browser must not show.
func downloading(ask func(*call) (_ wire.Params, name string, read func() ([]byte, error))) handler {
	return handler{gives: []content{{media: wire.Bytes}}, bind: func(c *call) (wire.Params, func() error) {
		params, name, read := ask(c)
		return params, func() error {
			data, err := await(c, read)
			if err != nil {
				return err
			}
			c.out.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
			c.out.Header().Set("Content-Security-Policy", "default-src 'none'; sandbox")
			return c.send(wire.Bytes, data)
		}
	}}
}

func checkEvents(c *call) (wire.Params, func() (*wire.Checked, error)) {
	var o comparator.Options
	return wire.Comparison(&o), func() (*wire.Checked, error) {
		batches, err := c.batches(c.scope.Project)
		if err != nil {
			return nil, err
		}
		if len(batches) != 1 {
			return nil, wire.Problemf(wire.BadInput, "a check takes one batch, not %d", len(batches))
		}
		result, receipt, err := c.writer(true).CheckUnrecorded(c.ctx, c.scope.Project, batches[0], o)
		if err != nil {
			return nil, err
		}
		return &wire.Checked{Result: *result, Receipt: wire.ReceiptOf(receipt)}, nil
	}
}
