# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Add up the counters that the guests of a run have left, and report them.

merge_counters() {
	local sum=$logs/sum counters

	for counters in "$logs"/*.gcov; do
		if [[ -d $sum ]]; then
			quietly gcov-tool merge -o "$sum.new" "$sum" "$counters"
			rm -r "$sum"
			mv "$sum.new" "$sum"
		else
			cp -r "$counters" "$sum"
		fi
	done
	cp "$sum"/*.gcda "$1/" || die "no guest has left its counters"
}

# report_coverage DIR: of the modules there. Print a table, and leave pages in build/coverage.
report_coverage() {
	local objects=$1/net/sunrpc/xprtrdma pages=$top/build/coverage

	merge_counters "$objects"
	rm -rf "$pages"
	mkdir -p "$pages"
	quietly gcovr --root "$objects" --filter '/.*/xprtrdma/[^.]+[.]c$' "$objects" \
		--html-details "$pages/index.html" --csv "$pages/files.csv"
	(($(wc -l <"$pages/files.csv") > 1)) || die "gcovr found none of the transport's files"
	awk -F, -f "$transport/lib/coverage.awk" "$pages/files.csv"
	echo "Each line and branch: build/coverage/index.html"
}
