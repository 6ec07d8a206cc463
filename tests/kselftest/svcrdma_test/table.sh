# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Tables whose columns "|" separates. A row goes on in lines that start with a tab.

# read_table ARRAY FILE
read_table() {
	local -n rows=$1
	local line

	while IFS= read -r line; do
		case $line in
		'' | '#'*) ;;
		$'\t'*) rows[-1]+=" $line" ;;
		*) rows+=("$line") ;;
		esac
	done <"$2"
}

# split_row ROW VARIABLE...: none may be called "column" or "words".
split_row() {
	local column words

	IFS='|' read -r "${@:2}" <<<"$1"
	for column in "${@:2}"; do
		read -ra words <<<"${!column}"
		printf -v "$column" %s "${words[*]}"
	done
}
