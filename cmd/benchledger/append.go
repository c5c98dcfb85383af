package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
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
		return a.print(report.Events(receipt))
	})
}

func (a *app) readEvents(ctx context.Context, path string) (batches []*events.Batch, err error) {
	p, err := a.locate(ctx)
	if err != nil {
		return nil, err
	}
	input, file, err := a.open(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if input.Size > events.MaxBatchBytes {
		return nil, fmt.Errorf("%s: the file is larger than %d GiB; merge a log in pieces, with 'log --after' and '--as-of'", input.Name, events.MaxBatchBytes>>30)
	}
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
	batches, err = events.ReadJSON(buffered, input.Name, p.project)
	switch {
	case err != nil && otherKind:
		err = fmt.Errorf("%w; append takes one JSON object on each line, and 'benchledger record' a harness's output", err)
	case err == nil && len(batches) == 0:
		err = fmt.Errorf("%s: no events found", input.Name)
	}
	return batches, err
}
