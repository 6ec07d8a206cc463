#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A sample of check-transport and real-bugs, on Debian's kernel.

setup() {
	cd "$BATS_TEST_DIRNAME/../.." || return
}

@test "transport: every quick case of every topic is in a stage" {
	local listed quick

	listed=$(tests/transport/run --list | cut -d/ -f2 | grep -vx aftermath)
	quick=$(tests/transport/guest quick | cut -d/ -f2 | grep -vx aftermath)
	[[ $quick ]]
	run grep -vFx "$listed" <<<"$quick"
	[[ ! $output ]]
}

@test "transport: a wrong source or case is named" {
	run make check-transport
	[[ $status != 0 && $output == *KSRC=DIRECTORY* ]]
	run tests/transport/run --source tests
	[[ $status == 125 && $output == *'tests is no kernel source'* ]]
	run tests/transport/run basics/nonesuch
	[[ $status == 125 && $output == *'no case is named basics/nonesuch'* ]]
}

@test "transport: the stock source passes a sweep, a race and the adapters' sample" {
	run make check-transport KERNEL=6.12 KSRC="$(tools/vm/kernel 6.12 source)" \
		CASES='*/server-inline */server-overflow-reply */client-moved adapters/bnxt_re*'
	echo "$output"
	((status == 0))
	[[ $output == *'# server-inline: '[1-9]*' points reached'* ]]
	[[ $output == *'# server-overflow-reply: '[1-9]*' points reached'* ]]
	[[ $output == *' client-races/client-moved'* && $output == *' adapters/bnxt_re'* ]]
}

@test "transport: each real bug's edits apply" {
	run tests/mutants/real-bugs --edit-only
	echo "$output"
	((status == 0 && $(grep -c ' edited' <<<"$output") >= 50))
}

@test "transport: a leak on an error path is caught, with its point" {
	local log

	run tests/mutants/real-bugs --kernel 6.12 --quick send-context-leak
	echo "$output"
	[[ $status == 0 && $output == *'caught  server-failures/server-inline'* ]]
	log=build/real-bugs/$(tools/vm/kernel 6.12 release)/send-context-leak.log
	grep -E 'fail server:[a-z_:]+ 1 0: server:svc_rdma_send_ctxt_alloc:kmalloc: leaked' "$log"
}
