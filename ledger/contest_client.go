package ledger

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/wire"
	"github.com/benchledger/benchledger/projections/contests"
)

func (q JobQueue) exchange(route string) exchange {
	return exchange{method: http.MethodPost, path: wire.Path("projects", q.Project, "contests", q.Contest, route), params: wire.Params{wire.Fixed("machine", q.Machine)}}
}

// Submit is [Ledger.Submit].
func (c *Client) Submit(ctx context.Context, project string, e Entry) (contests.Submission, error) {
	return fetch[contests.Submission](ctx, c, exchange{
		method: http.MethodPut, path: wire.Path("projects", project, "contests", e.Contest, "submissions", e.Key),
		params: wire.Params{wire.Fixed("entrant", e.Entrant)}, body: e.Archive, media: wire.Bytes,
	})
}

// CloseContest is [Ledger.CloseContest].
func (c *Client) CloseContest(ctx context.Context, project, name string) (Receipt, error) {
	r, err := fetch[wire.Receipt](ctx, c, exchange{method: http.MethodPost, path: wire.Path("projects", project, "contests", name, "close")})
	return r.Admitted(), err
}

// PutPrivate is [Ledger.PutPrivate].
func (c *Client) PutPrivate(ctx context.Context, project string, data []byte) (events.Digest, error) {
	stored, err := fetch[wire.Stored](ctx, c, exchange{method: http.MethodPost, path: wire.Path("projects", project, "private-files"), body: data, media: wire.Bytes})
	return stored.Hash, err
}

// Private is [Ledger.Private].
func (c *Client) Private(ctx context.Context, project string, hash events.Digest) ([]byte, error) {
	data, err := c.download(ctx, exchange{path: wire.Path("projects", project, "private-files", hash.String()), accept: wire.Bytes})
	if err == nil && sha256.Sum256(data) != hash {
		return nil, fmt.Errorf("%s sent another file than %s", c.shown, hash)
	}
	return data, err
}

// TakeJob is [Ledger.TakeJob].
func (c *Client) TakeJob(ctx context.Context, q JobQueue) (Assignment, error) {
	return fetch[Assignment](ctx, c, q.exchange("take"))
}

// RenewJob is [Ledger.RenewJob].
func (c *Client) RenewJob(ctx context.Context, q JobQueue, l Lease) error {
	_, err := postJSON[Lease](ctx, c, q.exchange("renew"), l)
	return err
}

// ReportJob is [Ledger.ReportJob].
func (c *Client) ReportJob(ctx context.Context, q JobQueue, b *events.Batch) (Receipt, error) {
	r, err := postBatches[wire.Receipt](ctx, c, q.exchange("report"), b)
	return r.Admitted(), err
}
