# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2034
#
# What a sweep repeats, and which outcomes are sound whatever the rig has done.

# With few credits and slots, loops over them are short enough to sweep whole.
readonly small_transport=(svc_rdma.max_requests=4 sunrpc.rdma_slot_table_entries=4
	threads=2 count=1 seed=1 timeout_ms="$((${SVCRDMA_TEST_TIMEOUT_MS:-5000} / 2))")

# After these a hard mount tries again. Any other error, but for that of a signal,
# reaches the application.
readonly passing_errors='ECONN(REFUSED|RESET|ABORTED)|E(NET|HOST)UNREACH|EPROTO|ERESTARTSYS'

watch_pages() {
	echo "$1" >"$rig/watch_pages"
}

# calls NAME=VALUE...: one run of the module.
calls_prepare() {
	local persistence=reconnects=40

	[[ $* != *requester=xprtrdma* ]] || persistence=errors=99
	defer watch_pages 0
	watch_pages 1
	configure "${small_transport[@]}" "$persistence" "$@"
}

check_call_errors() {
	local pattern='"errors": \{([^}]*)\}' errors

	[[ $result =~ $pattern ]] && errors=${BASH_REMATCH[1]} || return 0
	while [[ $errors =~ \"(E[A-Z0-9]+)\"(.*) ]]; do
		errors=${BASH_REMATCH[2]} value=${BASH_REMATCH[1]}
		[[ $value =~ ^($passing_errors)$ || $point:$value == overflow*:EMSGSIZE ]] ||
			symptom "a call was given up with $value" || return
	done
}

calls_once() {
	local refusals='^cannot (listen|create an RPC client)|legal Call with ERR_CHUNK|rejected'

	exec {run_status}< <(echo 1 2>/dev/null >"$parameters/run" && echo 0 || echo 1)
	if ! await_run; then
		incomplete=1
		[[ ! $hung && $reason =~ $refusals ]] || symptom "$reason" || return
	fi
	check_call_errors
}

# moved NAME=VALUE...: a server is told that its address has changed.
moved_prepare() {
	configure "${small_transport[@]}" role=server
}

moved_once() {
	if ! echo 1 2>/dev/null >"$parameters/run"; then
		incomplete=1
		return
	fi
	echo move >"$rig/disturb" && echo 0 >"$parameters/run"
}

# callback WORD: an NFSv4.1 mount stays up while nfs-exercise is given the word.
# It is audited once it is gone.
callback_prepare() {
	needs_nfs || return 0
	defer stop_nfs
	configure svc_rdma.max_requests=4 sunrpc.rdma_slot_table_entries=4 &&
		start_nfsd 2 && mount_export 4.1 && exercise recall:1
	callback_word=$1
}

# The second recall shows that callbacks have come back.
callback_once() {
	exercise "$callback_word" && exercise recall-again:1 && return
	problem="$point: $problem"
	return 1
}

# mounting VERSION WORD: likewise, but each time through a new mount, whose buffers
# have yet to be allocated or to grow.
mounting_prepare() {
	needs_nfs || return 0
	defer stop_nfs
	configure svc_rdma.max_requests=4 sunrpc.rdma_slot_table_entries=4 && start_nfsd 2
	mounting_version=$1 mounting_word=$2
}

mounting_once() {
	mount_export "$mounting_version" && exercise "$mounting_word" && unmount_export && return
	problem="$point: $problem"
	return 1
}

insert_transport() {
	[[ -d /sys/module/rpcrdma ]] || insmod "$transport_file" 2>/dev/null
}

# load: the transport's module comes and goes.
load_prepare() {
	transport_file=$(modinfo -n rpcrdma)
	defer start_tracing
	defer insert_transport
	stop_tracing
	rmmod rpcrdma
}

load_once() {
	reason="rpcrdma does not load"
	insert_transport && rmmod rpcrdma || incomplete=1
	echo module >"$rig/audit"
}
