# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Real NFS, from the kernel's client to nfsd.

# shellcheck source=tests/kselftest/svcrdma_test/topics/nfs/server.sh
. "$here/topics/nfs/server.sh"
# shellcheck source=tests/kselftest/svcrdma_test/topics/nfs/steps.sh
. "$here/topics/nfs/steps.sh"
# shellcheck source=tests/kselftest/svcrdma_test/topics/nfs/mountstats.sh
. "$here/topics/nfs/mountstats.sh"

needs_nfs() {
	needs_guest "it starts nfsd" && needs_tools nfs &&
		{ [[ $* != *krb5* ]] || needs_tools krb5; }
}

set_inline_size() {
	set_sysctl "sunrpc.rdma_max_inline_read=$1" &&
		set_sysctl "sunrpc.rdma_max_inline_write=$1" &&
		set_sysctl "svc_rdma.max_req_size=$(($1 < 4096 ? 4096 : $1))"
}

# nfs_word VERSION[,OPTIONS] WORD
nfs_word() {
	case $2 in
	threads=*) threads=${2#*=} ;;
	lease=*) lease=${2#*=} ;;
	callbacks=*) checks+=("$2") ;;
	inline=*) set_inline_size "${2#*=}" ;;
	svc_rdma.* | sunrpc.*) set_sysctl "$2" ;;
	*)
		[[ $nfs_is_mounted ]] || { start_nfsd "$threads" && mount_export "$1"; } ||
			return
		if type "nfs_step_${2%%:*}" &>/dev/null; then
			"nfs_step_${2%%:*}" "${2#*:}"
		else
			exercise "$2"
		fi
		;;
	esac
}

# one_mount VERSION[,OPTIONS] WORD...
one_mount() {
	local threads=8 lease=90 checks=(nfs=1) cut_short='' word

	restore_sysctls
	clear_trace
	[[ $* != *@(drop|lose|restart|replug|umount)* ]] || checks+=(faulty=1)
	for word in "${@:2}"; do
		nfs_word "$1" "$word" && continue
		[[ $cut_short ]] || fail "$word failed" || return
		checks=(nfs=1 faulty=1)
		break
	done
	stop_nfs && resources_are_released && check_rpcs "${checks[@]}"
}

# over_nfs VERSION[,OPTIONS] WORD...: mount, and take each word in turn; {a b}
# makes a mount for each. A word is for nfs-exercise, or names a step, or is:
#
#	threads=N		of nfsd
#	lease=SECONDS		of NFSv4, which bounds the client's wait for a connection
#	inline=BYTES		the threshold of both sides, from their next connection
#	svc_rdma.NAME=VALUE	a sysctl, as is sunrpc.NAME=VALUE
#	callbacks=N		the backchannel must carry so many Calls
over_nfs() {
	local runs=() line words

	needs_nfs "$@" || return 0
	defer stop_nfs
	expand "$*"
	for line in "${runs[@]}"; do
		read -ra words <<<"$line"
		one_mount "${words[@]}" && continue
		problem="NFSv${words[0]}: $problem"
		return 1
	done
}

server_had_no_receive() {
	grep -q ': xprtrdma_wc_send: .* status=RNR_RETRY_EXC_ERR' "$tracing/trace"
}

trace_transports() {
	echo "$1" >"$tracing/events/sunrpc/xprt_create/enable"
	echo "$1" >"$tracing/events/sunrpc/xprt_destroy/enable"
}

no_transport_is_left() {
	left=$(awk '/: xprt_create: / { n++ } /: xprt_destroy: / { n-- } END { print n + 0 }' \
		"$tracing/trace")
	((!left))
}

# frees_transports VERSION WORD...: the server's end of a backchannel is one too.
frees_transports() {
	local left symptom

	defer trace_transports 0
	trace_transports 1
	over_nfs "$@" || return
	[[ $skipped ]] || eventually 5 no_transport_is_left && return
	symptom="RPC transports that were never destroyed: $left"
	is_known "$symptom" || fail "$symptom"
}
