# A bundle for the tests, in which a is the seed on the right and b the seed on the left.
command=$1
shift
eval "${JUDGE_HOOK-}"
for dir; do
	n=$(sed 's/.*"N":\([0-9]*\).*/\1/' "$dir/case.json")
	seed=$(sed 's/.*"seed":\([0-9]*\).*/\1/' "$dir/case.json")
	case $command in
	generate)
		printf "%$n.${n}s" "$seed" >"$dir/in/a.bin"
		printf "%-$n.${n}s" "$seed" >"$dir/in/b.bin"
		;;
	oracle) cat "$dir/in/a.bin" "$dir/in/b.bin" >"$dir/expected/c.bin" ;;
	esac
done
