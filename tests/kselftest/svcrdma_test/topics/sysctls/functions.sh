# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# The server's statistics, which it shows as sysctls.

readonly counters=$sysctls/svc_rdma/rdma_stat_

# Any write clears a counter.
count_three_calls() {
	local name

	for name in read write recv; do
		echo 1 >"$counters$name"
	done
	passes "${case_defaults[@]}" count=3 shape=read:9001/5,write:9000/4
}

counter_is() {
	local count

	read -r count <"$counters$1"
	[[ $count == "$2" ]] || fail "expected rdma_stat_$1=$2, saw $count"
}

# Reads and Writes are counted by the segment.
counters_count() {
	needs_guest "it clears the server's counters" || return 0
	count_three_calls && counter_is read 15 && counter_is write 12 && counter_is recv 3
}

counter_reads_in_pieces() {
	local pieces symptom

	needs_guest "it clears the server's counters" || return 0
	count_three_calls && counter_is write 12 || return
	pieces=$(dd if="${counters}write" bs=1 count=9 status=none)
	[[ $pieces != 12 ]] || return 0
	symptom="rdma_stat_write is 12, but byte by byte it reads $pieces"
	is_known "$symptom" || fail "$symptom"
}
