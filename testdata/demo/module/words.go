// Package words is what the demo measures.
package words

import "strings"

// Count returns how often each word occurs.
func Count(text string) map[string]int {
	counts := map[string]int{}
	for word := range strings.FieldsSeq(text) {
		counts[word]++
	}
	return counts
}
