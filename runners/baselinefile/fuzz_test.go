package baselinefile

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
)

func FuzzParse(f *testing.F) {
	saved, err := (&File{Name: "a", Fingerprint: "f", Clock: "c", Samples: []float64{1, 2, 3, 4, 5, 6, 7, 8, 9, 1e10}}).Marshal()
	require.NoError(f, err)
	fields, _, _ := strings.Cut(string(saved), "checksum=")
	f.Add(fields)
	f.Add(firstLineV1 + "\na\nf\nc\n 10\n" + strings.Repeat(" 1.5E+02\n", 10))
	f.Fuzz(func(t *testing.T, text string) {
		// No mutation would get past the checksum by itself.
		for _, data := range [][]byte{[]byte(text), fmt.Appendf(nil, "%schecksum=%s\n%s\n", text, checksum([]byte(text)), footer)} {
			_, lenientErr := ParseMeasurement(data, "in")
			file, err := Parse(data, "in")
			if err != nil {
				require.ErrorAs(t, err, new(*events.InputError))
				continue
			}
			require.NoError(t, lenientErr)
			if strings.HasPrefix(text, firstLineV1) { // it needs neither
				file.Name, file.Fingerprint = cmp.Or(file.Name, "a"), cmp.Or(file.Fingerprint, "f")
			}
			written, err := file.Marshal()
			if err != nil {
				require.ErrorContains(t, err, "outside the range", "only rounding may spoil what was read")
				continue
			}
			again, err := Parse(written, "in")
			require.NoError(t, err)
			require.InEpsilonSlice(t, file.Samples, again.Samples, 1e-14)
			again.Samples = file.Samples
			require.Equal(t, file, again)
		}
	})
}
