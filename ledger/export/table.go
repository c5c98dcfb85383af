package export

import (
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/benchledger/benchledger/ledger/sheet"
)

// table writes rows in one format.
type table[R row] interface {
	add(R) error
	close() error
}

func newTable[R row](f Format, out io.Writer) table[R] {
	if f == Parquet {
		return &parquetTable[R]{out: parquet.NewGenericWriter[R](out, parquet.Compression(&parquet.Zstd))}
	}
	var names []string
	for _, column := range parquet.SchemaOf(new(R)).Fields() {
		names = append(names, column.Name())
	}
	t := &csvTable[R]{out: sheet.NewWriter(out)}
	t.out.Header(strings.Join(names, " "))
	return t
}

// Rows reach a writer in batches. Parquet holds a group in memory until it is whole, so a group has a size.
const batchRows, groupBytes, bytesOfFigures = 512, 64 << 20, 100

type parquetTable[R row] struct {
	out   *parquet.GenericWriter[R]
	batch []R
	bytes int
}

func (t *parquetTable[R]) add(r R) error {
	t.batch, t.bytes = append(t.batch, r), t.bytes+r.size()+bytesOfFigures
	if len(t.batch) < batchRows && t.bytes < groupBytes {
		return nil
	}
	if err := t.writeBatch(); err != nil || t.bytes < groupBytes {
		return err
	}
	t.bytes = 0
	return t.out.Flush()
}

func (t *parquetTable[R]) writeBatch() error {
	_, err := t.out.Write(t.batch)
	t.batch = t.batch[:0]
	return err
}

func (t *parquetTable[R]) close() error {
	if err := t.writeBatch(); err != nil {
		return err
	}
	return t.out.Close()
}

type csvTable[R row] struct {
	out  *sheet.Writer
	rows int
}

func (t *csvTable[R]) add(r R) error {
	t.out.Row(r.fields()...)
	t.rows++
	if t.rows%batchRows != 0 {
		return nil
	}
	return t.out.Flush() // so that a full disk stops the work
}

func (t *csvTable[R]) close() error { return t.out.Flush() }
