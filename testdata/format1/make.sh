#!/bin/sh
# How the files beside this one were made: sh make.sh BINARY NEW_FOLDER
# They stand for what users have stored, so they are never made again.
# A later format gets a folder of its own.
set -eu
bin=$1
mkdir "$2" && cd "$2"
export BENCHLEDGER_STORE=store BENCHLEDGER_AUTHOR=fixture
b() { "$bin" --project codec "$@"; }

b append - <<'EOF'
{"type":"spec.declared","spec":"blur@1.0.0","signature":"kernel blur<W: u32>(%in: tensor<W x u8>) -> %out: tensor<W x u8>"}
{"type":"implementation.declared","spec":"blur@1.0.0","implementation":"two-pass","coverage":[{"W":{"min":8,"max":4096,"is":"even","divisible_by":8}},{"W":{"in":[3]}}]}
{"type":"implementation.declared","spec":"blur@1.0.0","implementation":"naïve","provisional":true}
{"type":"ancestry.declared","chains":[{"commits":["c6","c5","c4","c3","c2","c1"]}]}
EOF
judged() { # key, implementation, bundle, seconds
	b append - <<EOF
{"type":"run.started","run":"$1","spec":"blur@1.0.0","implementation":"$2","submission":"s-$1","machine":"rack","started_at":"2026-01-05T10:00:0${1#j}Z","hardware":{"cpu":"some","cores":4},"bundle":{"id":"$3","accept":{"seeds":3,"passed":2}},"plan":[{"point":{"W":64},"seeds":[1,2,18446744073709551615]},{"point":{"W":128},"seeds":[1,2,3]}]}
{"type":"case.finished","run":"$1","point":{"W":64},"seed":1,"verdict":"passed","seconds":$4,"metrics":{"peak":1024}}
{"type":"case.finished","run":"$1","point":{"W":64},"seed":2,"verdict":"passed","seconds":${4}1,"samples":2}
{"type":"case.finished","run":"$1","point":{"W":64},"seed":18446744073709551615,"verdict":"failed","note":"edges differ"}
{"type":"case.finished","run":"$1","point":{"W":128},"seed":1,"verdict":"lost"}
{"type":"run.finished","run":"$1","finished_at":"2026-01-05T11:00:00Z"}
EOF
}
judged j1 two-pass b1 0.25
judged j2 naïve b1 0.75
judged j3 naïve b2 0.01
b checkpoint >early.checkpoint
b backup backup

measured() { # number, the second benchmark's name, its time
	for jitter in 1 25 5; do
		echo "BenchmarkScan-4 1000 12$1.$jitter ns/op 64 B/op"
		echo "Benchmark$2-4 1000 $3.$jitter ns/op"
	done | b record - --run "m$1" --revision "c$1" --machine rack --time "2026-02-0$1T00:00:00Z" --label job="$1"
}
measured 1 Parse 300
measured 2 Parse 301
measured 3 Parse 900
measured 4 Decode 302
measured 5 Decode 450
for shard in 1 2; do
	echo "[{\"name\":\"Shard$shard\",\"value\":0.3333333333333333,\"unit\":\"ms\",\"range\":\"± 0.01\"}]" |
		b record - --run sharded --shard $shard/2 --suite shards --machine rack --revision c6
done
b results m1 | sed 's/"codec"/"copied"/' | "$bin" record - --project copied
# Long names that compress well: more than one block, and so fragments and a closing entry.
seq 150 | while read -r i; do printf 'Benchmark%04000d 1 %d ns/op\n' "$i" "$i"; done | "$bin" record - --project wide --run wide --machine rack

b retract m3 BenchmarkParse --reason "a busy machine"
b link BenchmarkParse BenchmarkDecode --reason "renamed"
b accept m5 BenchmarkDecode --reason "checks bounds"
b reset m2 BenchmarkScan --reason "new fans"
b retract --bundle b2 --reason "its oracle was wrong"
b revoke "$(b retract j1 --reason "a mistake" -o json | sed 's/.*"position":\([0-9]*\).*/\1/')"
b identity set codec/identity/v2 --ignore /coordinates/workload/parameters/gomaxprocs --reason "cores do not matter"
b baseline save release m2
b token create ci --role write >token.txt
b token create gone --role read >/dev/null
b token revoke gone
b checkpoint --public-key >ledger.pub
b prove j1 --out j1.proof
b backup backup
rm store/.gitignore

while read -r question; do
	echo "# $question"
	# shellcheck disable=SC2086 # each is several words
	b $question -o json || exit
done >answers.txt <<'EOF'
verify --projections
verify --since early.checkpoint --key ledger.pub
verify --proof j1.proof --key ledger.pub
log
runs
runs --project wide
show j1
show j3
standings
standings --as-of 22
verdicts
coverage blur
history Benchmark
history Benchmark --as-of 40
results m4
results sharded
results last --project copied
corrections
identity
baseline list
checkpoint
token list
EOF
