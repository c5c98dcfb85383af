package ledger

import (
	"context"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/proof"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/changes"
	"github.com/benchledger/benchledger/projections/checks"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/series"
	"github.com/benchledger/benchledger/projections/standings"
)

// API is a ledger, whether this process has the store ([Open]) or a server does
// ([Dial]). Answers and errors are the same either way; [Ledger] documents each
// method. Releases add methods, so embed the interface to implement it.
type API interface {
	Writer
	Reader
	Comparer
	Auditor
	Keyring
	Watcher
	Close() error
}

var (
	_ API = (*Ledger)(nil)
	_ API = (*Client)(nil)
)

// Writer appends events.
type Writer interface {
	Append(ctx context.Context, batches ...*events.Batch) (Receipt, error)
	DryRun(ctx context.Context, b *events.Batch) (Receipt, error)
	MissingAncestry(ctx context.Context, project string, chains []events.Chain) ([]string, error)
}

// Reader says what was recorded.
type Reader interface {
	Position(ctx context.Context, asOf AsOf) (uint64, error)
	Projects(ctx context.Context, asOf AsOf) ([]string, error)
	Runs(ctx context.Context, s Scope, f RunFilter) ([]RunSummary, error)
	Run(ctx context.Context, s Scope, ref string) (*RunDetail, error)
	Results(ctx context.Context, s Scope, ref string, emit func(*events.Document) error) error
	RunSamples(ctx context.Context, s Scope, ref string) (*Samples, error)
	History(ctx context.Context, s Scope, f SeriesFilter) ([]series.Series, error)
	SeriesInRun(ctx context.Context, s Scope, ref string, pick series.Selector) ([]series.Stored, error)
	PairSeries(ctx context.Context, s Scope, from, to series.Selector) ([]series.Pair, error)
	Standings(ctx context.Context, s Scope, f SpecFilter) ([]standings.Board, error)
	Verdicts(ctx context.Context, s Scope, f SpecFilter) ([]standings.Current, error)
	Coverage(ctx context.Context, s Scope, f SpecFilter) ([]standings.Coverage, error)
	Corrections(ctx context.Context, s Scope) ([]corrections.Correction, error)
	CorrectionAt(ctx context.Context, asOf AsOf, position uint64) (corrections.Correction, error)
	IdentityPolicy(ctx context.Context, s Scope) (corrections.Correction, error)
	Baselines(ctx context.Context, s Scope) ([]Baseline, error)
	BaselineSamples(ctx context.Context, s Scope, name string) (*Samples, error)
}

// Comparer says what changed.
type Comparer interface {
	CompareHistory(ctx context.Context, s Scope, ref string, o comparator.Options) (*comparator.Report, error)
	CompareRun(ctx context.Context, s Scope, ref string, o comparator.RunOptions) (*comparator.RunReport, error)
	Check(ctx context.Context, s Scope, ref string, o comparator.Options) (*checks.Result, error)
	CheckUnrecorded(ctx context.Context, project string, b *events.Batch, o comparator.Options) (*checks.Result, Receipt, error)
	OpenRegressions(ctx context.Context, s Scope) ([]analysis.Regression, error)
	Changes(ctx context.Context, s Scope, o changes.Options) (*changes.Report, error)
}

// Auditor reads, checks and signs the log itself.
type Auditor interface {
	Log(ctx context.Context, f LogFilter, visit func(*events.Record) error) error
	Verify(ctx context.Context, o VerifyOptions) (Verification, error)
	Entries(ctx context.Context, after uint64, visit func(entry []byte) error) error
	Checkpoint(ctx context.Context, o CheckpointOptions) (*proof.Checkpoint, error)
	Prove(ctx context.Context, s Scope, ref string) (*proof.Proof, error)
	PublicKey(ctx context.Context) (string, error)
	Rebuild(ctx context.Context) (uint64, error)
	Damage() *Damage
}

// Keyring manages the tokens that a server accepts.
type Keyring interface {
	CreateToken(ctx context.Context, g Grant) (IssuedToken, error)
	Tokens(ctx context.Context) ([]Token, error)
	RevokeToken(ctx context.Context, id string) (Token, error)
}
