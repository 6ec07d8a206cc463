# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# The cases that need the rig, and what is checked after every other case.

readonly rig=/sys/kernel/debug/rpcrdma_rig

# shellcheck source=tests/transport/topic/adapters.sh
. "$transport/topic/adapters.sh"
# shellcheck source=tests/transport/topic/growth.sh
. "$transport/topic/growth.sh"
# shellcheck source=tests/transport/topic/sweep.sh
. "$transport/topic/sweep.sh"
# shellcheck source=tests/transport/topic/scenarios.sh
. "$transport/topic/scenarios.sh"

prepare_rig() {
	echo start >$rig/audit
	[[ ${SVCRDMA_TEST_STRICT-} ]] || echo 1 >$rig/lenient
}

# What the audit finds is in the kernel's log.
transport_is_idle() {
	echo idle >$rig/audit
}

# An object is reported once it is old enough, and unchanged between two scans.
transport_leaked_nothing() {
	local kmemleak=/sys/kernel/debug/kmemleak report

	[[ -e $kmemleak ]] || return 0
	echo scan >$kmemleak && sleep 5 && echo scan >$kmemleak || return
	report=$(awk -f "$transport/topic/leaks.awk" $kmemleak)
	read_kernel_log
	[[ ! $report ]] || fail "kmemleak reports: $report"
}

aftermath() {
	[[ ! -e /proc/lockdep_stats ]] ||
		grep -qE '^ *debug_locks: +1$' /proc/lockdep_stats ||
		fail "lockdep has stopped watching" || return
	transport_leaked_nothing
}

# The files claim to be empty, which cp believes.
save_counters() {
	local file

	echo coverage >$rig/save
	for file in "$rig"/coverage/*.gcda \
		/sys/kernel/debug/gcov"$PWD"/build/transport/*/net/sunrpc/xprtrdma/*.gcda; do
		[[ -e $file ]] || continue
		[[ -d $SVCRDMA_TEST_COUNTERS ]] || mkdir "$SVCRDMA_TEST_COUNTERS"
		cat "$file" >"$SVCRDMA_TEST_COUNTERS/${file##*/}"
	done
}
