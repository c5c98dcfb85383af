#!/bin/sh
# How the folder "branch" was made: sh make-branch.sh RECIPE NEW_FOLDER, with the release on PATH.
# RECIPE is the script in that release's docs/ci.md. The dates are fixed, so that a test can make the same commits.
set -eu
mkdir "$2" && cd "$2"
sed 's/benchledger record /&--machine rack /' "$1" >recipe.sh
export BENCHLEDGER_AUTHOR=fixture GIT_AUTHOR_NAME=A GIT_AUTHOR_EMAIL=a@example.org GIT_COMMITTER_NAME=A GIT_COMMITTER_EMAIL=a@example.org
export GIT_AUTHOR_DATE=2026-01-05T10:00:00Z GIT_COMMITTER_DATE=2026-01-05T10:00:00Z
git init -q --bare -b main origin.git
git init -q -b main codec && cd codec
git remote add origin https://example.org/team/codec.git
export DATA_REMOTE=../origin.git
for cost in 100 101 900 150; do
	git commit -q --allow-empty -m "$cost"
	for i in 1 2; do printf "BenchmarkPart$i 1000 %s ns/op\n" $((i == 1 ? cost : 100)) $((i == 1 ? cost + 1 : 101)) $((i == 1 ? cost - 1 : 99)) >"shard-$i.txt"; done
	sh ../recipe.sh gate "gh-$cost" 2 >/dev/null || true
	sh ../recipe.sh publish
	sleep 1
	if [ "$cost" = 900 ]; then # a correction, as that manual describes it
		git -C ../origin.git archive benchledger-data runs | tar -xO | benchledger --store ../mine append -
		loaded=$(benchledger --store ../mine verify -o csv | tail -n 1 | cut -d , -f 2)
		benchledger --store ../mine retract gh-900 --reason 'a noisy machine'
		benchledger --store ../mine log --after "$loaded" >run.jsonl
		sh ../recipe.sh publish
		sleep 1
	fi
done
mkdir ../branch && git -C ../origin.git archive benchledger-data | tar -x -C ../branch
