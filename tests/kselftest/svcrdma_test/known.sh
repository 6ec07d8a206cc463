# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
#
# Where a stock kernel fails a case. The rows of a topic's known_faults are
#
#	cases | fault | conditions | symptom
#
# The cases are names or patterns. The symptom is a regular expression for the
# whole of the module's reason, of a line in the kernel log, or of a complaint
# about the trace; any other failure counts. With the symptom "fatal" the cases
# are skipped. Each of the conditions, which commas separate, must hold:
#
#	always
#	rxe, siw, iwarp	the device under test
#	EVENT, !EVENT	the kernel has this trace event, or lacks it
#	saw:EVENT	the case's trace has it
#	FUNCTION	a topic's function succeeds
#	race		always; but the symptom need not show, so no XPASS
#	limit		likewise; and it breaks no rule, so no XFAIL either
#
# SVCRDMA_TEST_STRICT=1 ignores all rows but the limits; FAULT,FAULT in place of
# the 1 ignores only those. Each fault has an entry in
# Documentation/kernel-faults.rst.

known_cases=() known_names=() known_conditions=() known_symptoms=()

# The names of the faults and of the limits that the case in hand has met
excuse='' limit=''

# learn_faults ROW...
learn_faults() {
	local row cases name conditions symptom

	for row; do
		split_row "$row" cases name conditions symptom
		[[ ,$conditions, == *,limit,* ]] || ! is_strict "$name" || continue
		known_cases+=("@(${cases// /|})")
		known_names+=("$name")
		known_conditions+=("$conditions")
		known_symptoms+=("$symptom")
	done
}

condition_holds() {
	case $1 in
	*,*) condition_holds "${1%%,*}" && condition_holds "${1#*,}" ;;
	always | race | limit) ;;
	rxe) device_says node_desc '^rxe' ;;
	siw) device_says node_desc '^Software iWARP' ;;
	iwarp) device_says node_type RNIC ;;
	saw:*) saw_event "${1#saw:}" ;;
	'!'*) ! condition_holds "${1#!}" ;;
	*) if declare -F "$1" >/dev/null; then "$1"; else has_event "$1"; fi ;;
	esac
}

# add_name VARIABLE NAME: to a list with commas, once.
add_name() {
	[[ ", ${!1}, " == *", $2, "* ]] || printf -v "$1" %s "${!1:+${!1}, }$2"
}

# is_known SYMPTOM: whether the case in hand is listed as failing just so.
is_known() {
	local i

	for i in "${!known_cases[@]}"; do
		# shellcheck disable=SC2053
		[[ $case_name == ${known_cases[i]} ]] || continue
		[[ $1 =~ ^(${known_symptoms[i]})$ ]] || continue
		condition_holds "${known_conditions[i]}" || continue
		if [[ ,${known_conditions[i]}, == *,limit,* ]]; then
			add_name limit "${known_names[i]}"
		else
			add_name excuse "${known_names[i]}"
		fi
		return 0
	done
	return 1
}

# all_are_known LINES: if not, $unknown has the others.
all_are_known() {
	local symptom

	unknown=''
	while read -r symptom; do
		is_known "$symptom" || unknown+=${unknown:+$'\n'}${symptom:-(nothing)}
	done <<<"$1"
	[[ ! $unknown ]]
}

# Set $missing to the faults that the case in hand should have met, but did not.
find_missing_faults() {
	local i conditions

	missing=''
	for i in "${!known_cases[@]}"; do
		conditions=${known_conditions[i]//saw:+([a-z_])/always}
		# shellcheck disable=SC2053
		[[ $case_name == ${known_cases[i]} &&
			,$conditions, != *,@(race|limit),* &&
			", $excuse, " != *", ${known_names[i]}, "* ]] || continue
		! condition_holds "$conditions" || add_name missing "${known_names[i]}"
	done
}

# MRs that the kernel is known to leak stay for good, and count no further.
leaked_mrs=0 gained_mrs=0

# A condition: the MRs that were gained are no more than those of the Reads that
# never completed, or those that were lost went with their device.
mrs_are_stranded() {
	trace_agrees rpcs.awk stranded=1
	((trace_report + leaked_mrs > 0 && gained_mrs <= trace_report &&
		gained_mrs >= -leaked_mrs))
}

# same_but_for_mrs RESOURCES COMMAND...: about what COMMAND lists.
same_but_for_mrs() {
	resources_now=$("${@:2}")
	[[ ${resources_now// mr +([0-9])/} == "${1// mr +([0-9])/}" ]]
}

# count_mrs RESOURCES: set $mrs.
count_mrs() {
	local rest=$1

	mrs=0
	while [[ $rest =~ \ mr\ ([0-9]+)(.*) ]]; do
		mrs=$((mrs + BASH_REMATCH[1])) rest=${BASH_REMATCH[2]}
	done
}

# only_known_mrs_leak RESOURCES COMMAND...
only_known_mrs_leak() {
	local mrs gained_mrs

	eventually 20 same_but_for_mrs "$@" && [[ $resources_now != "$1" ]] || return
	count_mrs "$resources_now" && gained_mrs=$mrs
	count_mrs "$1" && gained_mrs=$((gained_mrs - mrs))
	is_known "the count of MRs has changed" || return
	# A device that took them with it has warned of them.
	check_kernel_log
	leaked_mrs=$((leaked_mrs + gained_mrs))
}
