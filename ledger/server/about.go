package server

import (
	"io/fs"
	"maps"
	"slices"

	"github.com/benchledger/benchledger/ledger/internal/wire"
	"github.com/benchledger/benchledger/schemas"
)

// The handlers that are about the server, and not the ledger.

// fixed answers with a text that needs no work.
func fixed(media string, text func(*call) ([]byte, error)) handler {
	return handler{gives: []content{{media: media}}, bind: func(c *call) (wire.Params, func() error) {
		return nil, func() error {
			body, err := text(c)
			if err != nil {
				return err
			}
			return c.send(media, body)
		}
	}}
}

func pointer(*call) ([]byte, error) {
	return []byte("This is a benchledger server. Its API is under " + wire.Root + ", and " + wire.Root + "/openapi.json describes it.\n"), nil
}

func openAPI(*call) ([]byte, error) { return schemas.OpenAPI(), nil }

func schemaFile(c *call) ([]byte, error) {
	text, err := fs.ReadFile(schemas.Files(), c.values["file"])
	if err != nil {
		return nil, wire.Problemf(wire.NotFound, "the schemas are %s, %s and %s", schemas.Event, schemas.Result, schemas.Comparison)
	}
	return text, nil
}

func hello(c *call) (wire.Params, func() (wire.Hello, error)) {
	return nil, func() (wire.Hello, error) {
		return wire.Hello{Product: wire.Product, Version: c.options.Version, Author: c.caller.Name, Role: string(c.caller.Role), Project: c.caller.Project}, nil
	}
}

type health struct {
	// Status is "ok", or "degraded" while writes are taken but the tasks in Failing fail.
	Status  string   `json:"status"`
	Failing []string `json:"failing,omitempty"`
}

// checkHealth names no cause, since anyone may ask.
func checkHealth(c *call) (wire.Params, func() (health, error)) {
	return nil, func() (health, error) {
		if _, err := c.lag(c.ctx); err != nil {
			c.options.Logger.Warn("the log does not answer", "cause", err)
			return health{}, wire.Problemf(wire.Unavailable, "the log does not answer")
		}
		if err := c.ledger.Writable(c.ctx); c.ledger.Damage() != nil {
			return health{}, wire.Problemf(wire.Unavailable, "the log is damaged, so writes are refused")
		} else if err != nil {
			return health{}, wire.Problemf(wire.Unavailable, "the store cannot be written, so writes are refused")
		}
		h := health{Status: "ok"}
		for _, name := range slices.Sorted(maps.Keys(c.options.Tasks)) {
			if c.options.Tasks[name]() {
				h.Status, h.Failing = "degraded", append(h.Failing, name)
			}
		}
		return h, nil
	}
}
