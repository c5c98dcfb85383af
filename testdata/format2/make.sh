#!/bin/sh
# How the files beside this one were made: sh make.sh /PATH/TO/BINARY NEW_FOLDER
# They stand for what users have stored, so once they are released they are never made again.
# The store begins as that of format 1, which has the older event types. This needs git, Python and bubblewrap.
set -eu
bin=$1 older=$(cd "$(dirname "$0")/../format1" && pwd)
mkdir "$2" && cd "$2"
here=$PWD
cp -R "$older/store" store
export BENCHLEDGER_STORE="$here/store" BENCHLEDGER_AUTHOR=fixture
b() { "$bin" --project codec "$@"; }
rejects() { if "$@"; then exit 1; else [ $? = 1 ]; fi; }
b checkpoint >early.checkpoint

git init -q -b main work && cd work
git config user.name fixture && git config user.email fixture@example.org
git remote add origin https://example.org/hash.git
cat >bench.sh <<'EOF'
for i in 1 2 3 4 5 6; do echo "BenchmarkHash 1000 $(cat cost).$i ns/op"; done
EOF
printf '[measure]\ncommand = "sh bench.sh"\n' >benchledger.toml
echo 100 >cost
git add . && git commit -qm "Hash quickly"
git switch -qc topic && echo 180 >cost && git commit -qam "Hash slowly"
rejects b check --record --base main --run confirmed --suite hash --machine rack -- sh bench.sh
echo 'main;hash 7' >../stacks.folded
printf 'BenchmarkHash 1000 100 ns/op\nFAIL\texample.org/hash\t0.1s\n' |
	b record - --run faulted --suite hash --machine rack --attach ../stacks.folded || [ $? = 1 ]
sh bench.sh | b record - --run unfinished --shard 1/2 --suite halves --machine rack

b init bundle && b init solution
b contest open spring bundle --machine arena
BENCHLEDGER_AUTHOR=ann b submit solution --contest spring
echo '# another' >>solution/fherma.toml
BENCHLEDGER_AUTHOR=bo b submit solution --contest spring
b contest rejudge spring --reason "a new judge"
b disqualify bo --contest spring --reason "a copy"
b contest close spring
b judge spring --machine arena --until-idle
b contest publish spring
cd "$here" && rm -rf work stacks.folded store/.gitignore

b checkpoint --public-key >ledger.pub
b prove --contest spring --out spring.proof
b backup backup

while read -r question; do
	echo "# $question"
	# shellcheck disable=SC2086 # each is several words
	b $question -o json || exit
done >answers.txt <<'EOF'
verify --projections
verify --since early.checkpoint --key ledger.pub
verify --proof spring.proof --key ledger.pub
log
runs
show confirmed
show faulted
show unfinished
results confirmed
history Benchmark
standings --contest spring
contest show spring
contest submissions spring
corrections
checkpoint
token list
EOF
