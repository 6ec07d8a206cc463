# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# The basic cases that take more than module parameters.

# RFC 8797 allows Send With Invalidate only if both peers set the R flag.
invalidation_is_announced() {
	passes "${case_defaults[@]}" || return
	expect 'remote_invalidations>=0' && field remote_invalidations || return
	((value)) || return 0
	field server_r_flag && [[ $value == true ]] && return
	reason="the server invalidates, but its private data says that it will not"
	is_known "$reason" || fail "$reason"
}

# The requesters draw every kind of chunk, and the errors take the other exits.
allocations_are_freed() {
	local status

	nothing_is_left || return
	trace_allocations 1
	passes "${case_defaults[@]}" chunk=mix size=20k count=40 depth=4 seed=1 &&
		passes "${case_defaults[@]}" svc_rdma.max_requests=4 \
			shape=read:200k,write:200k fault=cut-header &&
		passes "${case_defaults[@]}" svc_rdma.max_requests=4 chunk=reply \
			segments=2 fault=small-reply &&
		passes "${case_defaults[@]}" svc_rdma.max_requests=4 \
			requester=xprtrdma chunk=read-write size=8k &&
		nothing_is_left && check_trace allocations.awk
	status=$?
	trace_allocations 0
	return "$status"
}

# Pages on the per-CPU lists are free too, and there can be very many.
free_kib() {
	awk -v page="$page" '
		$1 " " $2 == "pages free" { pages += $3 }
		$1 == "count:" { pages += $2 }
		END { print int(pages * page / 1024) }' /proc/zoneinfo
}

memory_is_back() {
	lost_kib=$(($1 - $(free_kib)))
	((lost_kib < $2))
}

# Other users of memory come and go, so a leak must show on every attempt.
pages_are_freed() {
	local calls=16 size_kib=512 attempt before lost_kib

	for attempt in 1 2 3; do
		before=$(free_kib)
		passes "${case_defaults[@]}" chunk=read-write size="${size_kib}"k \
			count="$calls" && nothing_is_left || return
		eventually 1 memory_is_back "$before" $((calls * size_kib / 2)) &&
			return
		((attempt == 3)) || retried "$lost_kib KiB did not come back"
	done
	fail "$calls calls of $size_kib KiB each way lost $lost_kib KiB, $attempt times in a row"
}

# No event tells the kernels with read-list-source from the others.
is_early_6_12() {
	[[ $(</proc/sys/kernel/osrelease) =~ ^6\.12\.([0-9]+) ]] && ((BASH_REMATCH[1] < 122))
}

# A server sizes its queues, and bounds a chunk's segments, by its payload's pages.
pages_are_large() {
	((page > 4096))
}

one_mr_holds_a_payload() {
	pages_are_large || condition_holds siw
}

# fill_send_queue CHUNK NAME=VALUE...
# The queue grows with the largest payload, which newer kernels have raised. An
# adapter may be too quick for it to fill at all. Even a guest's completions may
# keep pace for half a run, but only a miscount has that effect in every run.
fill_send_queue() {
	local load="svc_rdma.max_requests=8 depth=8 threads=12 chunk=$*"
	local segments=60 more=150 attempt

	! pages_are_large || segments=12 more=16
	for attempt in 1 2 3 4 5 6; do
		clear_trace
		table_case "$load segments=$segments" released || return
		# The MRs of iWARP's Reads run out before the queue does.
		[[ $limit != *read-mr-pool* ]] || return 0
		! trace_agrees rpcs.awk saturated=1 || return 0
		saw_event svcrdma_sq_full || segments=$more
		((attempt == 6)) || retried "$trace_report"
	done
	needs_guest "this adapter's Send Queue does not stay full" || return 0
	fail "the trace disagrees, $attempt times in a row: $trace_report"
}
