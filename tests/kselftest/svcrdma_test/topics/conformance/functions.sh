# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
#
# The kernel's nfsd against rpcrdma-peer check. A symptom is the line with which
# the check explains a failure or a warning.

readonly conformance_export=/run/conformance

# No client has state to reclaim.
serve_for_conformance() {
	nfs-serve $conformance_export && echo Y >/proc/fs/lockd/nlm_end_grace || return
	echo Y 2>/dev/null >/proc/fs/nfsd/v4_end_grace || true
}

# Set $findings to the unknown symptoms, and $planned and $reported to counts.
read_conformance() {
	local line status=0 symptom

	while read -rt $((patience * 3)) line || { status=$? && false; }; do
		case $line in
		1..*) planned=${line#1..} ;;
		'ok '* | 'not ok '*) ((++reported)) ;;&
		*'# SKIP'*) is_known "$line" || findings+=$'\n'$line ;;
		'# to repeat it: '*)
			is_known "$symptom" || findings+=$'\n'$symptom$'\n'${line#\# }
			;;
		'# '*) symptom=${line#\# } ;;
		rpcrdma-peer:*) findings+=$'\n'$line ;;
		esac
		[[ ! $findings || ! ${SVCRDMA_TEST_FAIL_FAST-} ]] || break
	done
	((status <= 128)) || hung=1
}

# check_nfsd VERSION [OPTION]...
check_nfsd() {
	rpcrdma-peer check --addr "$SVCRDMA_TEST_ADDR" --nfs "$1" \
		--export $conformance_export \
		--timeout $((4 * ${SVCRDMA_TEST_TIMEOUT_MS:-5000}))ms "${@:2}" 2>&1
}

# conforms VERSION [OPTION]...: as for rpcrdma-peer check.
conforms() {
	local findings='' planned=none reported=0

	needs_guest "it starts nfsd" && needs_tools nfs && needs_rpcrdma_peer ||
		return 0
	patience=$((patience * 3)) bounded serve_for_conformance || return
	defer bounded rpc.nfsd 0
	read_conformance < <(check_nfsd "$@")
	[[ ! $findings ]] || fail "the check found:$findings" || return
	[[ $reported == "$planned" ]] ||
		fail "the check ended after $reported of $planned cases" || return
	[[ ! $(ls -A $conformance_export) ]] || fail "the check left its directory"
}
