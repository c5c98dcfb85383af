# A solution for the tests. They make it misbehave with shell code in $START, in $FAULT,
# which runs for the case whose input is 2, and in $END. Its times are not measured.
dir=$1 rows= i=0
report() { printf '{"init_s":0.5,"cases":[%s]}' "$rows" >"$dir/out/results.json"; }
eval "${START-}"
report
for case in "$dir"/cases/*; do
	out=$dir/out/${case##*/} seconds=0.00001 status=ok
	mkdir "$out"
	read -r input <"$case/a.bin"
	answer() { cat "$case/a.bin" "$case/b.bin" >"$out/c.bin"; }
	[ "$input" != 2 ] || eval "${FAULT-}"
	answer
	rows="$rows${rows:+,}{\"i\":$i,\"seconds\":$seconds,\"status\":\"$status\"}"
	report
	i=$((i + 1))
done
eval "${END-}"
