// Package support has what several drivers need: reading flags, telling the tree from the user's checkout, and naming results.
package support

import (
	"path/filepath"
	"slices"
	"strings"
)

// Program returns the name of a command's program, without its folder or the ending that Windows gives it.
func Program(path string) string {
	return strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), ".exe"), ".cmd")
}

// Flags lists the flags of a program, with spaces between them.
type Flags struct {
	// Switches take no value, unless it follows "=". Options take one.
	Switches, Options string
}

// Arg is a flag with its value, or a value alone.
type Arg struct {
	Flag, Value string
	// Words are as they were typed.
	Words []string
}

// Args is a command line.
type Args []Arg

// Split groups words, and reports whether it knows every flag. One that it does not know is taken for a switch.
func (f Flags) Split(words []string) (args Args, known bool) {
	known = true
	for i := 0; i < len(words); i++ {
		word := words[i]
		flag, value, joined := strings.Cut(word, "=")
		arg := Arg{Flag: flag, Value: value, Words: []string{word}}
		switch {
		case len(word) < 2 || word[0] != '-':
			arg.Flag, arg.Value = "", word
		case listed(f.Options, flag) && !joined && i+1 < len(words):
			i++
			arg.Value, arg.Words = words[i], []string{word, words[i]}
		case listed(f.Options, flag) && joined, listed(f.Switches, flag):
		case len(word) > 2 && listed(f.Options, word[:2]): // as in -j4
			arg.Flag, arg.Value = word[:2], word[2:]
		default:
			known = false
		}
		args = append(args, arg)
	}
	return args, known
}

func listed(list, flag string) bool { return slices.Contains(strings.Fields(list), flag) }

// Only returns the arguments with one of the listed flags.
func (a Args) Only(flags string) Args {
	return slices.DeleteFunc(slices.Clone(a), func(arg Arg) bool { return !listed(flags, arg.Flag) })
}

// Without returns the arguments with none of the listed flags.
func (a Args) Without(flags string) Args {
	return slices.DeleteFunc(slices.Clone(a), func(arg Arg) bool { return listed(flags, arg.Flag) })
}

// Parts parts the flags from the values that stand alone.
func (a Args) Parts() (flags Args, values []string) {
	for _, arg := range a {
		if arg.Flag == "" {
			values = append(values, arg.Value)
		} else {
			flags = append(flags, arg)
		}
	}
	return flags, values
}

// Words returns the command line.
func (a Args) Words() (words []string) {
	for _, arg := range a {
		words = append(words, arg.Words...)
	}
	return words
}
