package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners"
)

func (a *app) appendCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:   "append FILE",
		Short: "Append events given as JSON Lines",
		Long: `Append events, one JSON object on each line, as one batch or as the batches that
"log" marked. If any event is refused, nothing is stored. Events that the ledger
already holds are passed over, so piping one ledger into another merges them,
however often it is done.`,
		Example: `  benchledger append events.jsonl
  benchledger log --store theirs | benchledger append -`,
		Args: between(1, 1),
	}, func(ctx context.Context, args []string) error {
		batches, err := a.readEvents(ctx, args[0])
		if err != nil {
			return err
		}
		receipt, err := a.store(ctx, batches...)
		if err != nil && receipt.Events > 0 {
			return fmt.Errorf("%w (the batches up to position %d are stored)", err, receipt.Position)
		}
		if err != nil {
			return err
		}
		answer := appended{receipt.Runs, receipt.Events, receipt.DuplicateEvents, receipt.Position, receipt.Warnings, nil, nil}
		a.warn(answer.Warnings)
		return a.print(answer.output(func(p *render.Page) {
			switch {
			case answer.Recorded == 0:
				p.Line(render.Plain, "Nothing new: the ledger already has the %s.", render.Count(answer.Duplicates, "event"))
			case answer.Duplicates == 0:
				p.Line(render.Plain, "Appended %s, up to position %d.", render.Count(answer.Recorded, "event"), answer.Position)
			default:
				p.Line(render.Plain, "Appended %s, up to position %d; the ledger already had the other %d.",
					render.Count(answer.Recorded, "event"), answer.Position, answer.Duplicates)
			}
		}))
	})
}

func (a *app) readEvents(ctx context.Context, path string) (batches []*events.Batch, err error) {
	p, err := a.locate(ctx)
	if err != nil {
		return nil, err
	}
	input, err := a.input(path)
	if err != nil {
		return nil, err
	}
	if input.Size > events.MaxBatchBytes {
		return nil, fmt.Errorf("%s: the file is larger than %d GiB; merge a log in pieces, with 'log --after' and '--as-of'", input.Name, events.MaxBatchBytes>>30)
	}
	file, err := input.Open()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	text, err := runners.Text(&meteredReader{Reader: file, size: input.Size, progress: &a.progress})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", input.Name, err)
	}
	buffered := bufio.NewReader(text)
	start, err := buffered.Peek(64)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: %w", input.Name, err)
	}
	start = bytes.TrimSpace(start)
	otherKind := len(start) > 0 && start[0] != '{'
	switch batches, err = events.ReadJSON(buffered, input.Name, p.project); {
	case err != nil && otherKind:
		err = fmt.Errorf("%w; append takes one JSON object on each line, and 'benchledger record' a harness's output", err)
	case err == nil && len(batches) == 0:
		err = fmt.Errorf("%s: no events found", input.Name)
	}
	return batches, err
}
