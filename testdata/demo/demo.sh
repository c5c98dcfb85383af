#!/bin/sh
# A tour of benchledger in a temporary folder. Usage: demo.sh path/to/benchledger
set -eu
here=$(cd "$(dirname "$0")" && pwd)
PATH=$(cd "$(dirname "$1")" && pwd):$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset BENCHLEDGER_STORE GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE

show() {
	printf '\n$ %s\n' "$*"
	"$@"
}

commit() {
	git add go.mod ./*.go
	git -c user.name=demo -c user.email=demo@example.org -c commit.gpgsign=false \
		commit -q --no-verify --allow-empty -m "$1"
}

measure() {
	GOWORK=off go test -run '^$' -bench . -benchmem -benchtime 50ms -count 5 >bench.txt
	show benchledger record bench.txt
}

cp -R "$here/module" "$work/words"
cd "$work/words"
git -c init.defaultBranch=main init -q

echo "Six commits of a small Go module are measured and recorded. The last makes Join slow."
for n in 1 2 3 4 5; do
	commit "Change $n"
	measure
done
cp "$here/slow_join.go.txt" join.go
commit "Join by concatenation"
measure

show benchledger compare history
show benchledger history Join --quantity wall-time

printf '\nA leaderboard goes into the same ledger, from a file of events with made-up times.\n'
cp "$here/leaderboard.jsonl" .
show benchledger append leaderboard.jsonl
show benchledger standings
benchledger standings -o json >before.json
show benchledger rebuild
benchledger standings -o json | cmp - before.json
echo "The standings are the same as before."
show benchledger verify --projections
