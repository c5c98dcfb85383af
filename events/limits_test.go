package events

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestALongListIsRefusedBeforeItIsDecoded(t *testing.T) {
	list := func(items int) string { return "[" + strings.Repeat("1,", items-1) + "1]" }
	require.NoError(t, CheckLists([]byte(`{"a":`+list(MaxSamples)+`,"b":`+list(9)+`}`)))

	line := strings.Replace(startLine, "[18446744073709551615]", list(MaxSamples+1), 1)
	_, err := ReadJSON(strings.NewReader(caseLine+line), "in", "p")
	require.EqualError(t, err, `in:2: the list at "/plan/0/seeds" has more than 1000000 items`)
}
