package words

import "strings"

// Join puts a space between words.
func Join(words []string) string { return strings.Join(words, " ") }
