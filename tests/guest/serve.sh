#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2317 # check() calls these functions
# vm: --with-tools nfs
#
# rpcrdma-peer serve: its checks can fail, it says why, and the manual is right.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

cd "$(mktemp -d)" || exit
modprobe svcrdma_test run=0

# serve [OPTION]... <SCRIPT: sets $status, and $output to what was printed.
serve() {
	cat >script
	output=$(rpcrdma-peer serve --addr "$SVCRDMA_TEST_ADDR" --port 20166 "$@" script 2>&1)
	status=$?
}

# against 'NAME=VALUE...' STEP...: with the module as the client.
against() {
	local settings

	read -ra settings <<<"$1"
	configure role=client count=3 "${settings[@]}" || return
	serve < <(printf '%s\n' "start echo 1 2>/dev/null >$parameters/run" "${@:2}")
	echo 0 >"$parameters/run"
}

ends() {
	matches "the output" "$2" "$output" && equals "the status" "$1" "$status"
}

# catches PATTERN 'NAME=VALUE...' [STEP]...
catches() {
	against "$2" 'set probe=no' accept "${@:3}" && ends 1 "$1"
}

shows_line_expected_and_came() {
	catches '' 'chunk=write' '  expect call chunks=read  # or not' &&
		matches "the output" 'script:4: expect call chunks=read  # or not
  expected: a Call, chunks=read
  came:     a Call, xid 0x[0-9a-f]{8}, procedure 1, chunks=write$' "$output"
}

takes_any_legal_shape() {
	against 'chunk=mix size=20k count=150 depth=4 seed=1 known_faults=send' \
		'set probe=no' accept 'serve gather=1..4 order=random' && ends 0 'all held'
}

# The module's own requester would end its run at the stray Reply.
mends_a_discarded_reply() {
	local client='requester=xprtrdma chunk=write' start=('set probe=no' accept reply)

	against "$client" "${start[@]}" 'reply xid=unknown mend=100ms' serve &&
		ends 0 'all held' &&
		against "$client" "${start[@]}" 'expect call open' 'reply open xid=unknown' \
			'expect silence 500ms' 'reply open' serve &&
		ends 0 'all held'
}

no_client_tests_nothing() {
	serve <<<$'set timeout=100ms\naccept'
	ends 2 'expected: a request to connect.*came: +nothing for 0.1 s'
}

needs_an_rdma_address() {
	local address

	for address in 0.0.0.0 127.0.0.1; do
		serve --addr "$address" <<<accept
		ends 2 "cannot listen on $address port 20166: no RDMA device" || return
	done
}

a_step_needs_a_connection() {
	serve <<<reply
	ends 2 "script:1: reply.*'accept' first"
}

# The script in the manual that has this word
example() {
	awk -v RS= -v word="$1" '/^    start / && index($0, word)' \
		"$top/Documentation/scripts.rst"
}

first_example_holds() {
	serve < <(example 'expect silence')
	ends 0 'script: all held$'
}

nfs_example_holds() {
	nfs-serve >&2 && head -c 8191 /dev/urandom >/export/file || return
	serve --upstream "$SVCRDMA_TEST_ADDR" < <(example nfs-mount)
	umount -fl /mnt
	ends 0 'script: all held$'
}

check "a failure has its line, what was expected and what came" \
	shows_line_expected_and_came
check "the module's requester passes with any legal shape" takes_any_legal_shape
check "a Reply that the client discards is mended" mends_a_discarded_reply
while IFS='|' read -r pattern settings; do
	check "it catches $settings" catches "$pattern" "may_crash=1 $settings"
done <<'END'
has version 2|fault=bad-version fault_offset=2
has procedure 2|fault=msgp
multiple of 4|fault=bad-position
RDMA_NOMSG with 0 bytes inline and no such chunk|fault=empty-nomsg
a Position within the message|fault=far-position fault_offset=8k
Read chunks that follow each other|fault=overlap shape=read:4k,read:4k
a Write chunk of 4095 bytes for 4096|fault=small-write chunk=write
a Reply chunk if the Reply may not fit|fault=no-reply-chunk chunk=reply size=8k
its transport header|fault=wrong-xid
argument 0 has 1 wrong byte; the first, at offset 7|fault=corrupt-arg fault_offset=7
can be read.*refused a handle|fault=stale-handle
4200 bytes, with a threshold of 4096|fault=long-send fault_offset=4200 inline_send=8k
a Reply only to an open callback|fault=stray-reply
END
check "memory that is still registered for Reads is not fenced" \
	catches 'can still be read' chunk=read 'expect call open' 'expect fenced open'
check "memory that is still registered for Writes is not fenced" \
	catches 'can still be written' chunk=write 'expect call open' \
	'reply open send=no' 'expect fenced open'
check "a client that fails is a failure" \
	catches 'came: +the command ended with status [1-9]' chunk=none 'reply error=chunk'
check "without a client, nothing was tested" no_client_tests_nothing
check "it listens only on an RDMA address" needs_an_rdma_address
check "a step without a connection is the script's fault" a_step_needs_a_connection
check "the manual's first script holds" first_example_holds
check "the manual's script for NFS holds" nfs_example_holds
finish
