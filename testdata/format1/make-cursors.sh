#!/bin/sh
# How cursors/ was made, from the store beside this file: sh make-cursors.sh BINARY
# It has the release's verdict events, a page of a list, and the cursor of a webhook that is behind.
set -eu
bin=$1 work=$(mktemp -d) address=127.0.0.1:18470
cp -R store "$work"
mkdir cursors
"$bin" --store "$work/store" watch --from start --no-follow -o csv | cut -d , -f 1-3 >cursors/events.csv

# The server is its own webhook's receiver, and takes nothing.
cat >"$work/hooks.toml" <<EOF
[[webhook]]
name = "chat"
url = "http://$address/nowhere"
secret = "whsec_dHdlbnR5LWZvdXIgYnl0ZXMgb2YgaXQu"
from = "40-1"
EOF
"$bin" --store "$work/store" serve --listen $address --webhooks "$work/hooks.toml" &
trap 'kill $! && wait; rm -r "$work"' EXIT
get() { curl -fsS --retry 10 --retry-connrefused -H "Authorization: Bearer $(cat token.txt)" "http://$address/api/v1/projects/codec/$1"; }
for list in runs series; do
	get "$list?limit=2" | sed "s/.*\"next\":\"\([^\"]*\)\".*/$list?limit=2\&cursor=\1/" >"$work/next"
	echo "$(cat "$work/next") $(get "$(cat "$work/next")")"
done >cursors/pages.txt
cp "$work/store/webhooks/chat.cursor" cursors
