package render

// Block is a part of a [Page], for a template to lay out. One of its groups of fields is set.
type Block struct {
	Heading string
	Line    Cell
	// Paste is lines to copy, which are [Safe] already.
	Paste string
	Facts [][2]string

	Columns []Column
	Rows    [][]Cell
	// Omitted counts the rows that were cut, and Fold is as in [Table].
	Omitted int
	Fold    string
}

// Column is the head of one. Right says that it holds figures.
type Column struct {
	Title string
	Right bool
}

// Blocks returns the page's parts, with at most so many rows in a table.
func (p *Page) Blocks(mostRows int) (all []Block) {
	for _, b := range p.blocks {
		switch {
		case b.table != nil && len(b.table.rows) > 0:
			all = append(all, b.table.block(mostRows))
		case b.table != nil:
		case b.heading:
			all = append(all, Block{Heading: b.line.Text})
		case b.paste:
			all = append(all, Block{Paste: b.line.Text})
		case b.line.Style == Code:
			all = append(all, Block{Paste: Safe(b.line.Text)})
		default:
			all = append(all, Block{Line: b.line, Facts: b.facts})
		}
	}
	return all
}

func (t *Table) block(mostRows int) Block {
	shown := min(len(t.rows), mostRows)
	b := Block{Rows: make([][]Cell, shown), Omitted: len(t.rows) - shown, Fold: t.Fold}
	for _, c := range t.columns() {
		b.Columns = append(b.Columns, Column{c.title, c.right})
		for i := range b.Rows {
			b.Rows[i] = append(b.Rows[i], t.rows[i][c.index])
		}
	}
	return b
}
