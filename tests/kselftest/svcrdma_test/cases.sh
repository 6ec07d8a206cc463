# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Run a suite. Each directory in topics/ may hold a table for it, quick.cases or
# full.cases; functions.sh, which its rows call; and known_faults. The rows are
#
#	name | RFC section | runs | expectations
#
# A row goes on in lines that start with a tab. "runs" is module parameters,
# where {a b} makes a run for each word and ";" starts further runs; or it is
# "call FUNCTION [ARGUMENT]...". "expectations" are claims about each run's
# result, or a function's last, as for expect(), and: posts=TYPES, the chunk
# types that the server posted; and released, that no RDMA resource is left.
# In both, a formula such as (2*page-1) stands for its value on this machine.

shopt -s extglob

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
# shellcheck source=tests/kselftest/svcrdma_test/ktap.sh
. "$here/ktap.sh"
# shellcheck source=tests/kselftest/svcrdma_test/table.sh
. "$here/table.sh"
# shellcheck source=tests/kselftest/svcrdma_test/module.sh
. "$here/module.sh"
# shellcheck source=tests/kselftest/svcrdma_test/trace.sh
. "$here/trace.sh"
# shellcheck source=tests/kselftest/svcrdma_test/known.sh
. "$here/known.sh"

# SVCRDMA_TEST_TOPICS may name further directories, with spaces between them.
read -ra topic_dirs <<<"${SVCRDMA_TEST_TOPICS-}"
topic_dirs=("$here"/topics/* "${topic_dirs[@]}")

readonly case_defaults=(count=3 timeout_ms="${SVCRDMA_TEST_TIMEOUT_MS:-5000}")

# shellcheck disable=SC2034 # the rows' formulas use it
page=$(getconf PAGESIZE)

# A broken transport should not make the suite take many times as long.
readonly most_timeouts=4
readonly most_complaints=5

timeouts=0 skipped='' retries=0 deferred=()

# read_topics ARRAY NAME: join every topic's table of that name.
read_topics() {
	local dir

	for dir in "${topic_dirs[@]}"; do
		[[ ! -e $dir/$2 ]] || read_table "$1" "$dir/$2"
	done
}

# count_pages TEXT: set $counted to TEXT, with each "(2*page-1)" worked out.
count_pages() {
	local formula='\([0-9*/+-]*page[0-9*/+-]*\)'

	counted=$1
	while [[ $counted =~ $formula ]]; do
		counted=${counted//"${BASH_REMATCH[0]}"/$((BASH_REMATCH[0]))}
	done
}

# expand TEXT: append each of its variants to the array $runs.
expand() {
	local pattern='^([^{]*)\{([^}]*)\}(.*)$' before after choices choice

	[[ $1 =~ $pattern ]] || { runs+=("$1") && return; }
	before=${BASH_REMATCH[1]} after=${BASH_REMATCH[3]}
	read -ra choices <<<"${BASH_REMATCH[2]}"
	for choice in "${choices[@]}"; do
		expand "$before$choice$after"
	done
}

resources_are_released() {
	! only_known_mrs_leak "$resources_at_start" rdma_resources ||
		note_rdma_resources
	nothing_is_left
}

skip_case() {
	skipped=$1
}

# retried WHY: a case that starts over says so.
retried() {
	note "$case_name: $1; once more"
	((++retries))
}

# defer COMMAND...: run it when the case ends, however; the last one first.
defer() {
	deferred=("${*@Q}" "${deferred[@]}")
}

run_deferred() {
	local command

	for command in "${deferred[@]}"; do
		[[ $hung ]] || eval "$command" || fail "$command failed"
	done
	deferred=()
}

needs_guest() {
	[[ ${SVCRDMA_TEST_GUEST-} ]] || ! skip_case "$1, so it runs only in a guest"
}

needs_peer() {
	[[ ${SVCRDMA_TEST_PEER-} ]] || ! skip_case "needs two guests"
}

# needs_tools SET: one of those of tools/vm/run's --with-tools.
needs_tools() {
	[[ " ${SVCRDMA_TEST_TOOLS-} " == *" $1 "* ]] ||
		! skip_case "needs a guest with --with-tools $1"
}

# Whatever a run does to the kernel, the suite must get its turn back.
bounded() {
	local ended status=1

	exec {ended}< <(
		"$@" >&2
		echo $?
	)
	read -rt "$patience" -u "$ended" status || hung=1
	exec {ended}<&-
	[[ ! $hung ]] || fail "'$*' hung" || return
	[[ $status == 0 ]] || fail "'$*' failed"
}

has_recovered() {
	resources_are_released && passes "${case_defaults[@]}" chunk=read-write size=64k
}

# one_run PARAMETERS CLAIM...
one_run() {
	local words

	read -ra words <<<"$1"
	if run "${case_defaults[@]}" "${words[@]}"; then
		expect "${@:2}" && module_holds_nothing
	elif [[ ! $hung ]] && is_known "$reason"; then
		cut_short=1
		module_holds_nothing
	else
		fail "expected a pass, saw: $reason"
	fi
}

# check_rpcs [VARIABLE=VALUE]...: as for rpcs.awk. Sets $trace_report.
check_rpcs() {
	local unknown lines

	trace_settles rpcs.awk "$@" && return
	all_are_known "$trace_report" && trace_report='' && return
	mapfile -t lines <<<"$unknown"
	((${#lines[@]} <= most_complaints)) ||
		lines=("${lines[@]:0:most_complaints}"
			"and $((${#lines[@]} - most_complaints)) more")
	printf -v unknown '\n%s' "${lines[@]}"
	fail "the trace disagrees: ${unknown:1}"
}

# read_expectations TEXT: set $posts, $released and the array $claims.
read_expectations() {
	local words word

	posts='' released='' claims=()
	read -ra words <<<"$1"
	for word in "${words[@]}"; do
		case $word in
		posts=*) posts=${word#*=} ;;
		released) released=1 ;;
		*) claims+=("$word") ;;
		esac
	done
}

# check_posts [VARIABLE=VALUE]...: known complaints leave no types to compare.
check_posts() {
	check_rpcs "$@" || return
	[[ ! $posts || ! $trace_report || $trace_report == "$posts" ]] ||
		fail "expected the server to post $posts, saw $trace_report"
}

# table_case RUNS EXPECTATIONS
table_case() {
	local cut_short='' posts released claims runs=() options=() words word

	read_expectations "$2"
	checked=$2
	[[ $1 != *fault=* ]] || options=(faulty=1)
	IFS=';' read -ra words <<<"$1"
	for word in "${words[@]}"; do
		expand "$word"
	done
	for word in "${runs[@]}"; do
		one_run "$word" "${claims[@]}" || return
	done

	[[ ! $released ]] || resources_are_released || return
	# What a run did before it met a known fault must still be right.
	[[ ! $cut_short ]] || options=(faulty=1 cut_short=1) posts=''
	check_posts "${options[@]}"
}

# function_case 'FUNCTION [ARGUMENT]...' EXPECTATIONS: unless it has given them
# to table_case.
function_case() {
	local posts released claims words checked=''

	read -ra words <<<"$1"
	"${words[@]}" || fail "${words[0]} failed" || return
	[[ ! $skipped && $checked != "$2" ]] || return 0
	read_expectations "$2"
	expect "${claims[@]}" || return
	[[ ! $released ]] || resources_are_released || return
	[[ ! $posts ]] || check_posts
}

check_kernel_log() {
	local complaint

	read_complaints
	for complaint in "${complaints[@]}"; do
		is_known "$complaint" && continue
		problem+="${problem:+$'\n'}the kernel logged: $complaint"
	done
}

report_failure() {
	note "$case_name${1:+ (RFC $1)}: $problem"
	! field shape || note "the call that failed: shape=$value"
	[[ ! $result ]] || note "to repeat it:"$'\n'"$(how_to_repeat)"
	[[ ! $hung ]] || note "$(blocked_tasks)"
	verdict fail "$case_name"

	[[ ! $hung ]] || bail_out "the kernel is stuck; no further case can run"
	[[ ! ${SVCRDMA_TEST_FAIL_FAST-} ]] || bail_out "stopped at the first failure"
	[[ $problem != *timeout_ms=* ]] || ((++timeouts < most_timeouts)) ||
		bail_out "$timeouts cases timed out"
}

# attempt_case ACTION EXPECTATIONS
attempt_case() {
	problem='' skipped='' result=''
	clear_trace
	if is_known fatal; then
		skip_case "$excuse may hang this kernel"
	elif [[ $1 == 'call '* ]]; then
		function_case "${1#call }" "$2"
	else
		table_case "$1" "$2"
	fi
	run_deferred
}

# Our own requester works around this; the kernel's client cannot.
siw_missed_first_message() {
	[[ $problem == *'no Reply within'* && $result == *requester=xprtrdma* ]] &&
		field calls && ((value == 0)) &&
		is_known "the kernel's client got no first Reply"
}

report_success() {
	local missing

	find_missing_faults
	[[ ! $limit ]] || note "$case_name met a limit, which breaks no rule: $limit"
	if [[ $excuse ]]; then
		[[ ! $missing ]] || note "$case_name did not meet $missing"
		verdict xfail "$case_name" "$excuse"
	elif [[ $missing ]]; then
		verdict xpass "$case_name" "$missing"
	else
		verdict pass "$case_name" "${limit:+limit: $limit}"
	fi
}

run_case() {
	local case_name section action expectations counted

	count_pages "$1"
	split_row "$counted" case_name section action expectations
	excuse='' limit=''
	attempt_case "$action" "$expectations"
	if siw_missed_first_message; then
		retried "$problem"
		attempt_case "$action" "$expectations"
	fi
	[[ $problem || ! ${after_each_case-} ]] || "$after_each_case" ||
		fail "$after_each_case failed"
	check_kernel_log

	if [[ $problem ]]; then
		report_failure "${section#-}"
	elif [[ $skipped ]]; then
		verdict skip "$case_name" "$skipped"
	else
		report_success
	fi
}

clean_up() {
	run_deferred
	restore_sysctls
	[[ ! $hung ]] || return 0
	stop_tracing
	[[ $was_loaded || ! -d $parameters ]] || rmmod svcrdma_test
}

# run_suite NAME [PATTERN]...: run the cases whose names match, or all. If set,
# $before_cases names a further preparation, and $after_each_case a further check.
run_suite() {
	local all=() chosen=() known_faults=() was_loaded='' row pattern why

	read_topics all "$1.cases"
	read_topics known_faults known_faults
	learn_faults "${known_faults[@]}"
	shift
	for row in "${all[@]}"; do
		for pattern in "${@:-*}"; do
			# shellcheck disable=SC2053
			[[ ${row%%[$' \t|']*} == $pattern ]] || continue
			chosen+=("$row")
			break
		done
	done

	echo "KTAP version 1"
	((${#chosen[@]})) || bail_out "no case is named $*"
	[[ ! -d $parameters ]] || was_loaded=1
	trap clean_up EXIT
	trap 'exit 130' INT TERM
	note_rdma_resources 2>/dev/null
	why=$(obstacle)
	[[ ! $why ]] || skip_all "$why"
	find_device_under_test

	echo "1..${#chosen[@]}"
	watch_kernel_log
	start_tracing
	[[ ! ${before_cases-} ]] || "$before_cases"
	for row in "${chosen[@]}"; do
		run_case "$row"
	done
	((!retries)) || note "Retries: $retries"
	conclude
}

for topic in "${topic_dirs[@]}"; do
	# shellcheck disable=SC1091
	[[ ! -e $topic/functions.sh ]] || . "$topic/functions.sh"
done
