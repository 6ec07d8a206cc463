# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
#
# What over_nfs can do to a mount from outside. Each is nfs_step_NAME [ARGUMENT].

await_event() {
	eventually "$patience" saw_event "$1" || fail "the trace has no $1"
}

is_frozen() {
	local channel

	slurp channel "/proc/$1/wchan" && [[ $channel == percpu_rwsem_wait* ]]
}

thaw_export() {
	[[ ! $frozen ]] || fsfreeze --unfreeze "$nfs_export"
	frozen=''
}

# loses_reply COMMAND...: the call waits in the frozen file system while the
# client hangs up. With its one thread, nfsd finishes the call before it accepts
# the next connection, so only its memory of the Reply can answer the second try.
loses_reply() {
	local outcome said pid

	find_process nfsd || return
	defer thaw_export
	fsfreeze --freeze "$nfs_export" && frozen=1 || return
	exec {outcome}< <(said=$("$@" 2>&1) && echo ok || echo "$said")
	eventually "$patience" is_frozen "$pid" || fail "$1 did not reach nfsd" || return
	clear_trace
	exercise drop:0 && await_event xprtrdma_disconnect && thaw_export || return
	read -rt "$patience" -u "$outcome" said || hung=1
	exec {outcome}<&-
	[[ $said == ok ]] || fail "after it lost its Reply, ${said:-$1 did not end}"
}

# None of these would succeed a second time.

nfs_step_lose_mkdir() {
	local name=made$((++nfs_names))

	loses_reply mkdir "$nfs_mount/$name" && [[ -d $nfs_export/$name ]]
}

nfs_step_lose_rename() {
	local old=old$((++nfs_names)) new=new$nfs_names

	echo "$old" >"$nfs_export/$old"
	loses_reply mv -T "$nfs_mount"/{"$old","$new"} &&
		[[ -s $nfs_export/$new && ! -e $nfs_export/$old ]]
}

nfs_step_lose_remove() {
	local name=gone$((++nfs_names))

	: >"$nfs_export/$name"
	loses_reply rm "$nfs_mount/$name" && [[ ! -e $nfs_export/$name ]]
}

# nfs_step_deferred WORD: nfsd puts the call aside until mountd has said who
# the client is, and then serves it from a copy.
nfs_step_deferred() {
	local pid dropped='nfsd dropped a call in place of deferring it'

	find_process rpc.mountd && exercise "$1" || return
	defer kill -CONT "$pid"
	kill -STOP "$pid"
	echo 1 >/proc/net/rpc/auth.unix.ip/flush
	order "$1"
	await_event '\(svc_defer\|xprtrdma_disconnect\)'
	kill -CONT "$pid"
	await_answer && [[ ! $problem ]] || return
	saw_event svc_defer && return
	checks+=(faulty=1)
	is_known "$dropped" || fail "$dropped"
}

# The RPC layer tells a transport when swap starts and stops going over it.
nfs_step_swap() {
	local name=swap$((++nfs_names))

	(umask 077 && head -c 2M /dev/zero >"$nfs_export/$name") &&
		mkswap "$nfs_export/$name" >/dev/null &&
		bounded swapon "$nfs_mount/$name" && swap_file=$nfs_mount/$name
}

nfs_step_restart() {
	stop_nfsd && start_nfsd "$threads"
}

# A new device counts its queues and MRs from the start, so a trace ends here.
nfs_step_replug() {
	local device=${SVCRDMA_TEST_PROVIDER}0

	bounded rdma link delete "$device" || return
	check_rpcs nfs=1 faulty=1
	clear_trace
	rdma link add "$device" type "$SVCRDMA_TEST_PROVIDER" netdev rdma0 &&
		[[ ! $problem ]]
}
