# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# The life of a connection: runs of the kernel's client, and what they must
# leave behind.

# A call waits behind all the others, and 3 seconds more after each failed connect.
readonly client=(requester=xprtrdma recovery=hard
	timeout_ms=$((${SVCRDMA_TEST_TIMEOUT_MS:-5000} + 40000)))

# More calls than slots. Some servers keep a thread for each call in flight.
readonly backlog=(sunrpc.rdma_slot_table_entries=8 depth=24 threads=20)

# shellcheck source=tests/kselftest/svcrdma_test/topics/life/devices.sh
. "$here/topics/life/devices.sh"

# Every transport, listener and client endpoint holds a reference to rpcrdma.
read_references() {
	references=0
	[[ ! -e /sys/module/rpcrdma/refcnt ]] || read -r references </sys/module/rpcrdma/refcnt
}

references_are() {
	read_references
	((references == $1))
}

agrees_or_is_known() {
	trace_settles "$1" || all_are_known "$trace_report" ||
		fail "the trace disagrees: $unknown"
}

client_behaved() {
	agrees_or_is_known topics/life/client.awk
}

# leaves_nothing COMMAND...
leaves_nothing() {
	local references references_before

	read_references
	references_before=$references
	"$@" || return
	[[ ! $skipped ]] || return 0
	resources_are_released && client_behaved || return
	eventually 20 references_are "$references_before" ||
		fail "rpcrdma had $references_before references, and now has $references"
}

# runs_with SETTING...: as a row's runs, with the row's claims about each.
runs_with() {
	leaves_nothing table_case "$*" "$expectations"
}

client_runs() {
	runs_with "${client[@]}" "$@"
}

loaded_client_runs() {
	client_runs "${backlog[@]}" "$@"
}

# never_put_off COMMAND...: no task may sleep for a fixed time.
never_put_off() {
	local event=$tracing/events/sunrpc/rpc_task_sleep

	echo 'q_name == "delayq"' >"$event/filter" && echo 1 >"$event/enable" || return
	defer eval "echo 0 >$event/enable && echo 0 >$event/filter"
	"$@"
}

# shows EVENT COMMAND...: the case has reached the code that it is for.
shows() {
	"${@:2}" || return
	[[ $skipped ]] || saw_event "$1" || fail "the trace has no $1"
}

# cannot_connect PATTERN SETTING...: the run must fail so, and leave nothing.
cannot_connect() {
	leaves_nothing is_named "$@"
}

# frees_all COMMAND...
frees_all() {
	nothing_is_left || return
	trace_allocations 1
	defer trace_allocations 0
	"$@" && agrees_or_is_known allocations.awk
}

# Set $gained to what the device has more of than at the start, as "pd 1 cq 2".
count_gained_resources() {
	local before after i

	read -ra before <<<"$resources_at_start"
	read -ra after < <(rdma_resources)
	gained=''
	for ((i = 2; i < ${#after[@]}; i += 2)); do
		((after[i] == before[i])) ||
			gained+="${gained:+ }${after[i - 1]} $((after[i] - before[i]))"
	done
}

# What the server is known to leak stays for good, and counts no further.
write_off_known_leak() {
	local gained

	eventually 2 rdma_resources_are_back && return
	count_gained_resources
	! is_known "the server kept $gained" || note_rdma_resources
}

# A server must refuse a client that allows it no RDMA Read.
accept_fails() {
	shows svcrdma_initdepth_err is_named 'connections.on.*reject' read_depth=0 &&
		write_off_known_leak
}

# nfsd has a listener but no thread yet, so the request is never accepted.
listener_closes_on_request() {
	needs_nfs || return 0
	start_nfsd 1 && stop_nfsd && echo 'rdma 20049' >"$nfsd/portlist" || return
	is_named within.timeout_ms role=ping timeout_ms=500
	stop_nfsd && [[ ! $problem ]] && write_off_known_leak
}

# A load is a run that goes on while a case acts on it.

stop_load() {
	[[ $loaded ]] || return 0
	loaded=''
	[[ ! -d $tracing ]] || echo stopping >"$tracing/trace_marker"
	bounded eval "echo 0 >$parameters/run" && ends_with 'stopped before the last call'
}

keep_load() {
	loaded=1
	defer stop_load
}

# begin_load SETTING...: the service time keeps the trace short.
begin_load() {
	start_load "${case_defaults[@]}" "${client[@]}" "${backlog[@]}" \
		chunk=read-write size=8k service_us=50000 "$@" && keep_load
}

count_is_reached() {
	slurp result "$results"/result
	field verdict && [[ $value == running ]] || return 0
	field "$1" && ((value >= $2))
}

# load_reaches COUNTER NUMBER
load_reaches() {
	eventually "$patience" count_is_reached "$@" ||
		fail "$1 stayed at $value, below $2" || return
	field verdict && [[ $value == running ]] && return
	loaded=''
	await_run
	is_known "$reason" || fail "expected the calls to go on, saw: $reason"
}

# load_adds COUNTER NUMBER: wait until the load has counted so many more.
load_adds() {
	slurp result "$results"/result
	field "$1" && load_reaches "$1" $((value + $2))
}

# Every call that was waiting has ended well, and new ones do.
load_goes_on() {
	load_adds calls 30 && stop_load && check_rpcs faulty=1 cut_short=1
}

# reconnect_with 'SYSCTL,...' SETTING...: they take effect at a reconnect.
reconnect_with() {
	local setting

	begin_load fault=server-close fault_at=10 fault_every=30 "${@:2}" || return
	for setting in ${1//,/ }; do
		set_sysctl "$setting" || return
	done
	load_adds reconnects 2 && load_goes_on
}

# A second listener on a port, with nfsd in a network namespace of its own
listen_twice() {
	# shellcheck disable=SC2016
	unshare --net --mount sh -c '
		ip link add inner type veth peer name outer netns 1 &&
		mount -t nfsd nfsd /proc/fs/nfsd &&
		echo rdma 20049 >/proc/fs/nfsd/portlist &&
		! echo rdma 20049 2>/dev/null >/proc/fs/nfsd/portlist'
}

# A transport holds its namespace, and that holds both ends of the veth pair.
listener_cannot_bind() {
	needs_guest "it starts nfsd" || return 0
	modprobe nfsd && listen_twice || return
	eventually 20 test ! -e /sys/class/net/outer ||
		fail "the listener's network namespace was never freed"
}

transport_is_gone() {
	rmmod rpcrdma 2>/dev/null
}

restore_transport() {
	modprobe rpcrdma && start_tracing
}

# Its events go with it, and a trigger on one of them would keep it loaded.
pause_tracing() {
	stop_tracing
	defer restore_transport
}

unload_transport() {
	restore_sysctls
	bounded eventually 20 transport_is_gone || return
	[[ ! -e $sysctls/svc_rdma ]] || fail "the server's sysctls outlived rpcrdma"
}

# Whoever needs the transport next must bring it back.
transport_unloads() {
	needs_guest "it unloads rpcrdma" || return 0
	begin_load || return
	pause_tracing
	! transport_is_gone || fail "rpcrdma was unloaded under a connection" || return
	load_adds calls 10 && stop_load && unload_transport &&
		passes "${case_defaults[@]}" "${client[@]}" fault=server-close
}

set_debug_flags() {
	echo "$1" >"$sysctls/rpc_debug"
}

# The arguments of a message are evaluated only while it is switched on.
prints_debug_messages() {
	local transports=0x180 # RPCDBG_TRANS | RPCDBG_SVCXPRT

	needs_guest "it unloads rpcrdma" || return 0
	pause_tracing
	defer set_debug_flags 0
	set_debug_flags $transports && unload_transport &&
		passes "${case_defaults[@]}" "${client[@]}" fault=server-close
}

# netid_loads_transport NETID ADDRESS_VARIABLE: the mount itself finds no server.
netid_loads_transport() {
	local address=${!2-} directory

	needs_guest "it unloads rpcrdma" || return 0
	pause_tracing
	unload_transport && directory=$(mktemp -d) || return
	defer rmdir "$directory"
	bounded eval "! mount -i -t nfs4 -o soft,proto=$1,port=20049,addr=$address,clientaddr=$address \
		server:/ $directory 2>/dev/null" || return
	[[ -d /sys/module/rpcrdma ]] || fail "a mount with proto=$1 did not load rpcrdma"
}
