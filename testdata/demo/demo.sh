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
	git add go.mod benchledger.toml ./*.go
	git -c user.name=demo -c user.email=demo@example.org -c commit.gpgsign=false \
		commit -q --no-verify --allow-empty -m "$1"
}

# judge STATUS SOLUTION FLAG... prints the run's headline, and expects that exit status.
judge() {
	expected=$1 solution=solutions/$2 status=0
	shift 2
	printf '\n$ benchledger run bundle %s\n' "$solution${1:+ $*}"
	benchledger run bundle "$solution" "$@" >"$work/run.txt" || status=$?
	head -n 1 "$work/run.txt"
	[ "$status" = "$expected" ]
}

cp -R "$here/module" "$work/words"
cd "$work/words"
git -c init.defaultBranch=main init -q

export GOWORK=off
cat >benchledger.toml <<'END'
[measure]
command = "go test -run '^$' -bench . -benchtime 50ms -count 5"
END
echo "Five commits of a small Go module are measured, checked and recorded."
for n in 1 2 3 4 5; do
	commit "Change $n"
	# A check, unlike a bare record, clears a run that a busy moment made slow. The first has nothing to go by.
	benchledger check --record >/dev/null 2>&1 || [ "$n $?" = "1 3" ]
done
show benchledger runs

printf '\nThe sixth makes Join slow. It is measured again beside the fifth, and both are profiled.\n'
cp "$here/slow_join.go.txt" join.go
commit "Join by concatenation"
status=0
show benchledger check --record --budget 20s 2>/dev/null || status=$?
[ $status = 1 ] || { echo "The slow commit was not rejected." && exit 1; }
show benchledger history Join

printf '\nA leaderboard goes into the same ledger: four real solutions are built, run and judged.\n'
cp -R "$here/../poly_mult/." "$work/words"
judge 0 schoolbook
judge 0 karatsuba
judge 1 floating
judge 3 schoolbook --implementation preview --seeds 1-3
judge 0 trimming
show benchledger show last
show benchledger standings
benchledger standings -o json >before.json
show benchledger rebuild
benchledger standings -o json | cmp - before.json
echo "The standings are the same as before."
show benchledger verify --projections
