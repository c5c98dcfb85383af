package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/ledger"
)

func formatOne(t *testing.T) workspace { return storedIn(t, "format1") }

// storedIn copies what a release of a store format wrote. Every later release must
// pass these tests, with those files as they are.
func storedIn(t *testing.T, format string) workspace {
	t.Parallel()
	w := newWorkspace(t)
	require.NoError(t, os.CopyFS(w.dir, os.DirFS("../../testdata/"+format)))
	require.NoError(t, os.Rename(filepath.Join(w.dir, "store"), w.store()))
	return w
}

func (w workspace) read(name string) string {
	text, err := os.ReadFile(filepath.Join(w.dir, name))
	require.NoError(w.t, err)
	return string(text)
}

// answersAsBefore asks each question in answers.txt, but for those that start with except.
func (w workspace) answersAsBefore(except string) {
	for _, section := range strings.Split("\n"+w.read("answers.txt"), "\n# ")[1:] {
		question, want, _ := strings.Cut(section, "\n")
		if except == "" || !strings.HasPrefix(question, except) {
			got := w.askUnchecked(append([]string{"--project", "codec"}, strings.Fields(question)...)...)
			if !strings.HasPrefix(question, "results") { // these come back as stored, which was before the schema wanted URIs
				require.NoError(w.t, validateLines(got))
			}
			assert.NoError(w.t, keeps(asList(got), asList(want)), question)
		}
	}
}

func asList(lines string) jsontext.Value {
	return jsontext.Value("[" + strings.ReplaceAll(strings.TrimSpace(lines), "\n", ",") + "]")
}

// keeps fails unless got is want, or want with more members in its objects.
func keeps(got, want jsontext.Value) error {
	var gotObject, wantObject map[string]jsontext.Value
	var gotList, wantList []jsontext.Value
	switch {
	case bytes.Equal(got, want):
		return nil
	case got.Kind() == '{' && want.Kind() == '{' && json.Unmarshal(got, &gotObject) == nil && json.Unmarshal(want, &wantObject) == nil:
		for name, member := range wantObject {
			if err := keeps(gotObject[name], member); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		return nil
	case got.Kind() == '[' && want.Kind() == '[' && json.Unmarshal(got, &gotList) == nil && json.Unmarshal(want, &wantList) == nil && len(gotList) == len(wantList):
		for i, item := range wantList {
			if err := keeps(gotList[i], item); err != nil {
				return fmt.Errorf("%d: %w", i, err)
			}
		}
		return nil
	}
	return fmt.Errorf("%.300s is not %.300s", got, want)
}

func (w workspace) eventTypes() []string {
	return slices.Compact(slices.Sorted(strings.SplitSeq(w.ask("log").at("lines.*.type"), ",")))
}

func TestAStoreOfFormatTwoOpensWhole(t *testing.T) {
	w := storedIn(t, "format2")
	w.answersAsBefore("")
	assert.Len(t, w.eventTypes(), 31)
	w.ask("contest", "code", "spring", "ann", "code", "--project", "codec")
	assert.Contains(t, w.read("code/fherma.toml"), "solution")
	assert.Equal(t, "5", w.ask("append", w.write("more.jsonl", entry("later", 1)), "--project", "codec").at("recorded"))
	w.ask("backup", "backup")
	assert.Equal(t, w.ask("verify", "--since", "early.checkpoint").at("head"), w.ask("verify", "--backup", "backup").at("head"))
}

func TestAStoreOfFormatOneOpensWhole(t *testing.T) {
	w := formatOne(t)
	w.answersAsBefore("")
	assert.Len(t, w.eventTypes(), 19)

	server, url := w.serve("--require-tokens")
	client, err := ledger.Dial(t.Context(), url, ledger.DialOptions{Token: strings.TrimSpace(w.read("token.txt"))})
	require.NoError(t, err)
	_, err = client.Run(t.Context(), ledger.Scope{Project: "codec"}, "j1")
	require.NoError(t, err, "its token still works")
	kill(server)

	shard := w.write("shard.json", `[{"name":"Shard1","value":0.3333333333333333,"unit":"ms","range":"± 0.01"}]`)
	again := w.ask("record", shard, "--project", "codec", "--run", "sharded", "--shard", "1/2", "--suite", "shards", "--machine", "rack", "--revision", "c6")
	assert.Equal(t, "1", again.at("duplicates"), "what it holds is still recognised")
	assert.Equal(t, "5", w.ask("append", w.write("more.jsonl", entry("later", 1)), "--project", "codec").at("recorded"))
	w.ask("backup", "backup")
	assert.Equal(t, w.ask("verify", "--since", "early.checkpoint").at("head"), w.ask("verify", "--backup", "backup").at("head"))
}

func TestCursorsOfFormatOneResumeWhereTheyWere(t *testing.T) {
	w := formatOne(t)
	now := w.ask("watch", "--no-follow")
	ids, cursors, types := strings.Split(now.at("lines.*.id"), ","), strings.Split(now.at("lines.*.cursor"), ","), strings.Split(now.at("lines.*.type"), ",")
	for _, then := range strings.Fields(w.read("cursors/events.csv"))[1:] {
		id, _, _ := strings.Cut(then, ",")
		i := slices.Index(ids, id)
		require.GreaterOrEqual(t, i, 0, then)
		assert.Equal(t, then, id+","+cursors[i]+","+types[i])
	}

	kept := strings.TrimSpace(w.read("cursors/chat.cursor"))
	owed := ids[slices.Index(cursors, kept)+1:]
	var posted collector
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { posted.add(r.Header.Get("Webhook-Id")) }))
	defer receiver.Close()
	require.NoError(t, os.Mkdir(filepath.Join(w.store(), "webhooks"), 0o700))
	w.write(".benchledger/webhooks/chat.cursor", w.read("cursors/chat.cursor"))
	hooks := w.write("hooks.toml", fmt.Sprintf("[[webhook]]\nname = 'chat'\nurl = '%s'\nsecret = 'whsec_dHdlbnR5LWZvdXIgYnl0ZXMgb2YgaXQu'\n", receiver.URL))
	_, url := w.serve("--public-read", "--webhooks", hooks)
	assert.Equal(t, owed, posted.until(t, owed[len(owed)-1]))
	for name, take := range map[string]resume{"watch": w.watching(), "SSE": serverSent(t, url)} {
		var got []string
		for _, line := range take(kept, len(owed)) {
			got = append(got, answer{t, line}.at("id"))
		}
		assert.Equal(t, owed, got, name)
	}

	for line := range strings.Lines(w.read("cursors/pages.txt")) {
		list, want, _ := strings.Cut(strings.TrimSpace(line), " ")
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url+"/api/v1/projects/codec/"+list, nil)
		require.NoError(t, err)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		got, err := io.ReadAll(response.Body)
		require.NoError(t, errors.Join(err, response.Body.Close()))
		assert.NoError(t, keeps(got, jsontext.Value(want)), list)
	}
}

func TestAStoreKeepsItsFormatUntilItIsWrittenTo(t *testing.T) {
	w := formatOne(t)
	w.ask("append", w.write("same.jsonl", w.ask("log").text))
	assert.Equal(t, "benchledger store format 1\n", w.read(".benchledger/format"))
	w.ask("append", w.write("more.jsonl", entry("later", 1)), "--project", "codec")
	assert.Equal(t, "benchledger store format 2\n", w.read(".benchledger/format"))
}

func TestARunOfTheFirstMethodSaysWhichJudgesIt(t *testing.T) {
	document := formatOne(t).ask("--project", "codec", "compare", "history", "sharded")
	assert.Equal(t, "v2", document.at("method.version"))
	assert.Contains(t, document.text, "sealed under benchledger/prediction/v1")
}

func eachFormat(t *testing.T, test func(workspace)) {
	t.Parallel()
	for _, format := range []string{"format1", "format2"} {
		t.Run(format, func(t *testing.T) { test(storedIn(t, format)) })
	}
}

func TestALogOfEachFormatGivesTheSameAnswersAnew(t *testing.T) {
	eachFormat(t, func(w workspace) {
		require.NoError(w.t, os.RemoveAll(filepath.Join(w.store(), "projections")))
		w.answersAsBefore("")
	})
}

func TestABackupOfEachFormatRestoresWhole(t *testing.T) {
	eachFormat(t, func(w workspace) {
		key := w.read(".benchledger/signing.key")
		require.NoError(w.t, os.RemoveAll(w.store()))
		w.ask("restore", "backup")
		w.write(".benchledger/signing.key", key)
		w.answersAsBefore("token") // a backup holds none
	})
}
