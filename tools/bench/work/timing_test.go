package work

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWrongAnswersAreNotTimed(t *testing.T) {
	_, err := TimeHistory(20, func(string) (Answer, error) { return nil, nil })
	assert.ErrorContains(t, err, "found the runs []")

	ranking := Standings.ranking(2)
	_, err = TimeBoard(2, func(string) (Answer, error) { return ranking, nil })
	assert.NoError(t, err)
	_, err = TimeBoard(1, func(string) (Answer, error) { return ranking, nil })
	assert.Error(t, err, "the board of another turn")
	slices.Reverse(ranking)
	_, err = TimeBoard(2, func(string) (Answer, error) { return ranking, nil })
	assert.Error(t, err, "the slowest first")
}
