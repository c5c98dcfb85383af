package folder

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/events/atomicfile"
)

// Each token is two equal files in tokens/, ID.a and ID.b, of three lines: a version
// that grows, the record, and the CRC-32 of those two lines in hex. The newer sound
// one counts, so the loss or an older copy of one never brings a revoked token back.
const tokensDir = "tokens"

var tokenCopies = []string{".a", ".b"}

func tokenFile(version uint64, record []byte) []byte {
	lines := fmt.Appendf(nil, "%d\n%s\n", version, record)
	return fmt.Appendf(lines, "%08x\n", crc32.ChecksumIEEE(lines))
}

// PutToken stores or replaces a token's record, which is one line.
func PutToken(store, id string, record []byte) error {
	_, version, err := readToken(store, id)
	if err != nil {
		return err
	}
	err = errors.Join(os.MkdirAll(filepath.Join(store, tokensDir), 0o700), atomicfile.SyncDir(store))
	for _, suffix := range tokenCopies {
		if err == nil {
			err = WriteFile(filepath.Join(store, tokensDir, id+suffix), tokenFile(version+1, record))
		}
	}
	return Unwritable(store, err)
}

// Token returns a token's record, or nil if there is none.
func Token(store, id string) ([]byte, error) {
	record, _, err := readToken(store, id)
	return record, err
}

func readToken(store, id string) (record []byte, version uint64, damage error) {
	for _, suffix := range tokenCopies {
		path := filepath.Join(store, tokensDir, id+suffix)
		text, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, 0, err
		}
		number, rest, _ := bytes.Cut(text, []byte("\n"))
		line, _, _ := bytes.Cut(rest, []byte("\n"))
		if n, _ := strconv.ParseUint(string(number), 10, 64); !bytes.Equal(text, tokenFile(n, line)) {
			damage = fmt.Errorf("%s is damaged: delete the files of token %s, and make a new one if it was in use", path, id)
		} else if n > version {
			record, version = line, n
		}
	}
	if record != nil {
		return record, version, nil
	}
	return nil, 0, damage
}

// TokenIDs lists the tokens.
func TokenIDs(store string) (ids []string, err error) {
	entries, err := os.ReadDir(filepath.Join(store, tokensDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if suffix := filepath.Ext(entry.Name()); slices.Contains(tokenCopies, suffix) {
			ids = append(ids, strings.TrimSuffix(entry.Name(), suffix))
		}
	}
	return slices.Compact(ids), nil
}

// EverHadTokens reports whether the folder of tokens exists, which the first token makes.
func EverHadTokens(store string) (bool, error) {
	_, err := os.Lstat(filepath.Join(store, tokensDir))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}
