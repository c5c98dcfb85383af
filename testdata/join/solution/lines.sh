# The same under the line protocol. $FAULT runs before each request of the case whose input is 2.
dir=$1
n=$(sed 's/.*"N":\([0-9]*\).*/\1/' "$dir/manifest.json")
samples() { fold -w "$n" "$dir/in/$1.bin"; echo; }
operate() {
	while IFS= read -r a; do
		while IFS= read -r b; do printf %s "$a$b"; done <"$dir/b"
	done <"$dir/a"
}
input=$(($(samples a | head -n 1)))
while read -r verb handle result; do
	[ "$input" != 2 ] || eval "${FAULT-}"
	case $verb in
	load) samples a | grep . >"$dir/a"; samples b | grep . >"$dir/b" ;;
	operate) operate >"$dir/result-$result" ;;
	store) cp "$dir/result-$handle" "$dir/out/c.bin" ;;
	destroy) rm -f "$dir/result-$handle" ;;
	esac
	echo ok
done
