# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# The cases in which a device or an address goes, comes or changes. Each makes an
# interface and a device of its own, so that the other cases keep theirs.

readonly spare_address=203.0.113.1 spare_device=${SVCRDMA_TEST_PROVIDER-}9
readonly device_is_missed='^(lost the|no listener|no RDMA device|cannot |the kernel.s client could not)'

has_spare_device() {
	[[ -d /sys/class/infiniband/$spare_device ]]
}

add_device() {
	rdma link add "$spare_device" type "$SVCRDMA_TEST_PROVIDER" netdev spare
}

remove_device() {
	! has_spare_device || bounded rdma link delete "$spare_device"
}

remove_interfaces() {
	remove_device && bounded ip link delete group 9
}

# add_interfaces COMMAND...: for ip, after which there is one named "spare".
add_interfaces() {
	defer remove_interfaces
	printf '%s\n' "$@" "address add $spare_address/24 dev spare" "link set spare up" |
		ip -batch -
}

add_dummy() {
	add_interfaces "link add spare group 9 type dummy"
}

# The bond takes the hardware address of whichever port is active.
add_bond() {
	modprobe bonding max_bonds=0 && add_interfaces \
		"link add spare group 9 type bond mode active-backup fail_over_mac active" \
		"link add port0 group 9 master spare type dummy" \
		"link add port1 group 9 master spare type dummy"
}

# with_spare dummy|bond COMMAND...
with_spare() {
	needs_guest "it adds and deletes devices" || return 0
	"add_$1" && add_device && "${@:2}" && remove_device
}

# on_spare dummy|bond COMMAND...
on_spare() {
	leaves_nothing with_spare "$@"
}

# A new device counts its queues and MRs from the start, so a trace ends here.
bring_device_back() {
	check_rpcs faulty=1 cut_short=1 && client_behaved && clear_trace && add_device
}

# device_returns TIMES SETTING...
device_returns() {
	local round

	begin_load "addr=$spare_address" "${@:2}" || return
	for ((round = 1; round <= $1; round++)); do
		pause_at_random && remove_device && bring_device_back &&
			load_adds calls 10 || return
	done
	load_goes_on
}

# Up to a tenth of a second, from a fixed series
pause_at_random() {
	local pause

	printf -v pause 0.%03d $(((pauses = (${pauses-1} * 75 + 74) % 65537) % 100))
	sleep "$pause"
}

count_events() {
	grep -cE ": $1" "$tracing/trace"
}

connects_again() {
	(($(count_events xprtrdma_op_connect) > 1))
}

# The server's one thread is busy with the second call when the client hangs up,
# so the next connection waits to be accepted.
remove_during_connect() {
	start_load "${case_defaults[@]}" "${client[@]}" "addr=$spare_address" \
		threads=1 "service_us=$1" fault=disconnect fault_delay_us=50000 "${@:2}" &&
		eventually "$patience" connects_again && remove_device
}

connect_was_cut_short() {
	(($(count_events 'xprtrdma_connect: .* rc=-')))
}

device_goes_during_connect() {
	local service_us

	for service_us in 600000 2400000 9600000; do
		remove_during_connect "$service_us" recovery=none &&
			ends_with "$device_is_missed" || return
		! connect_was_cut_short || return 0
		retried "the connection was made before the device went"
		bring_device_back || return
	done
	fail "the device never went during a connect"
}

device_returns_to_connect() {
	remove_during_connect 2000000 || return
	keep_load
	bring_device_back && load_adds calls 1 && stop_load
}

# removal_ends TIMES SETTING...: without recovery, a run ends with its device.
removal_ends() {
	local round

	for ((round = 1; round <= $1; round++)); do
		((round == 1)) || bring_device_back || return
		start_load "${case_defaults[@]}" "addr=$spare_address" "seed=$round" \
			"${@:2}" && pause_at_random && remove_device &&
			ends_with "$device_is_missed" || return
	done
	check_rpcs faulty=1 cut_short=1
}

has_failed() {
	slurp result "$results"/result
	field verdict && [[ $value == fail ]]
}

removal_stops_server() {
	passes role=server "addr=$spare_address" && remove_device &&
		eventually "$patience" has_failed && expect error=-ENODEV
}

# TCP, and so iWARP, does not notice.
take_address_away() {
	ip address delete "$spare_address/24" dev spare || return
	condition_holds iwarp || eventually "$patience" saw_event xprtrdma_disconnect ||
		fail "the connection outlived its address" || return
	ip address add "$spare_address/24" dev spare
}

fail_bond_over() {
	local dead='Listener dead, address change failed'

	ip link set spare type bond active_slave port1 && load_reaches restarts 1 || return
	check_kernel_log
	[[ $new_log != *"$dead"* ]] || is_known "$dead" || fail "the kernel logged: $dead"
}

# A device on which a connection has leaked cannot be removed, only put aside.
abandon_spare() {
	local name=abandoned$((++abandoned_devices))

	rdma dev set "$spare_device" name "$name" &&
		printf '%s\n' "address flush dev spare" "link set spare down" \
			"link set spare name $name group 0" "link add spare group 9 type dummy" |
		ip -batch -
}

# outlives COMMAND...: a client that only waits for Replies may hear of no goodbye,
# and has to time out.
outlives() {
	local symptom

	begin_load "addr=$spare_address" retransmit_ms=5000 && "$@" && load_goes_on || return
	eventually 10 references_are "$references_before" && return
	symptom="connections that never ended: $((references - references_before))"
	references_before=$references
	abandon_spare && is_known "$symptom" && return
	fail "$symptom"
}

# The suite's checks must not look at a device that comes, and is of another kind.
other_device_is_ignored() {
	local provider=$SVCRDMA_TEST_PROVIDER

	needs_guest "it adds and deletes devices" || return 0
	modprobe rdma_rxe && add_dummy && SVCRDMA_TEST_PROVIDER=rxe add_device || return
	eventually 20 rdma_resources_are_back || fail "another device's resources count"
	condition_holds "$provider" || fail "the device under test is not $provider"
	[[ $provider == rxe ]] || ! condition_holds rxe || fail "another device's kind counts"
}

# Nothing answers ARP for the spare interface's neighbour.
peer_is_unreachable() {
	ip link set spare arp on && is_named "$1" "addr=${spare_address%.*}.2" "${@:2}"
}

# The address is the guest's own, but no RDMA device has it.
address_has_no_device() {
	needs_guest "it adds an interface" || return 0
	add_dummy && cannot_connect "$1" "addr=$spare_address" "${@:2}"
}
