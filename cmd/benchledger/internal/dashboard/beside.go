package dashboard

import (
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
)

// besideCard says what measuring a run again beside its base showed, and why it is slower.
type besideCard struct {
	*report.Beside
	Rounds link
}

// besideCard returns nil for a run that was not measured again.
func (v *visit) besideCard(c *comparison) *besideCard {
	if c.beside == nil {
		return nil
	}
	card := &besideCard{Beside: c.beside}
	if card.Run != "" {
		card.Rounds = link{Text: "The rounds and profiles", URL: v.link(to("run", "run", card.Run))}
	}
	return card
}

// Parameters tell apart the benchmarks of one name.
func (*besideCard) Parameters(c events.Cause) string { return report.Members(c.Parameters.Members()) }
