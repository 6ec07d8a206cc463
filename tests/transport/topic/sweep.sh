# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Run a scenario once to learn which calls the transport makes in it, and then
# again for each of them, with the rig making something happen at that call.
#
# A point is "EFFECT SITE N VARIANT". What goes wrong there is looked up in
# known_faults as "POINT: SYMPTOM". A point at which the stock kernel crashes or
# hangs is listed with the symptom "fatal", and is left out.

# The kinds of site at which an effect applies, each with its variants
declare -rA effect_sites=(
	[fail]='memory:0 mapping:0 resource:0 cm:0 post:0 event:0 event:1 event:2 event:3'
	[persist]='memory:0 mapping:0 resource:0 cm:0 post:0'
	[overflow]='xdr:0'
	[partial]='post:0 post:1'
	[break]='post:0 post:1 completion:0 completion:1'
	[late]='post:0 completion:0 resource:0'
	[slow]='cm:0 event:0 post:0 completion:0 wait:0 release:0'
	[unplug]='resource:0 cm:0 event:0 post:0 completion:0 release:0'
	[move]='event:0 event:1'
)

# is_distinct EFFECT SITE VARIANT CHAIN: whether it does what no other point does.
is_distinct() {
	case $1:$2:$3 in
	fail:*:event:established:*) [[ $2 == client:* || $3 == 0 ]] ;;
	fail:*:event:*) (($3 == 0)) ;;
	partial:*) (($4 > $3 + 1)) ;;
	break:client:*:ib_post_*:1) false ;;
	late:*:ib_alloc_mr:* | late:*:ib_post_* | late:*:completion:*) ;;
	late:*) false ;;
	esac
}

# Set the array $points from the sites that the last run reached.
find_points() {
	local sites line site kind visits chain effect entry n

	mapfile -t sites <"$rig/points"
	for effect in ${effects//,/ }; do
		for line in "${sites[@]}"; do
			read -r site kind visits chain <<<"$line"
			# shellcheck disable=SC2053
			[[ $site == $only ]] || continue
			for entry in ${effect_sites[$effect]}; do
				[[ $entry == "$kind":* ]] || continue
				is_distinct "$effect" "$site" "${entry#*:}" "$chain" || continue
				for ((n = 1; n <= visits && n <= most; n++)); do
					points+=("$effect $site $n ${entry#*:}")
				done
			done
		done
	done
}

# symptom TEXT: fail, unless the stock kernel does the same at this point.
symptom() {
	[[ ! $hung ]] && is_known "$point: $1" || fail "$point: $1" || return
	note "progress: as known, $point: $1"
}

# Set $alarms to a number that grows with each warning. It is read without a fork.
count_alarms() {
	local bugs warnings

	read -r bugs <"$rig/bugs"
	read -r warnings </sys/kernel/warn_count
	alarms=$((bugs + warnings))
}

check_alarms() {
	local before=$alarms complaint

	count_alarms
	((alarms != before)) || return 0
	read_complaints
	for complaint in "${complaints[@]}"; do
		symptom "${complaint#rpcrdma_rig: BUG: }" || return
	done
}

disarm() {
	echo >"$rig/arm"
}

# A scenario that was cut short has not shown that the next connection works.
try_point() {
	local incomplete='' fired

	echo "$prelude$point" >"$rig/arm"
	"${scenario}_once" || return
	read -r fired <"$rig/fired"
	((fired == ${#prelude_rules[@]} + 1)) && ((++points_hit))
	disarm
	if [[ $incomplete ]]; then
		incomplete=''
		# That waits for a device that is still on its way back.
		transport_is_idle && "${scenario}_once" || return
		[[ ! $incomplete ]] || fail "$point: the next run failed too: $reason" || return
	fi
	transport_is_idle && check_alarms
}

survey() {
	local point='with nothing wrong' incomplete='' fired

	echo "$prelude" >"$rig/arm"
	"${scenario}_once" || return
	[[ ! $incomplete ]] || fail "$point: $reason" || return
	read -r fired <"$rig/fired"
	((fired == ${#prelude_rules[@]})) || fail "$point: never reached $prelude" || return
	transport_is_idle && check_alarms && find_points
}

# A reference to a device that was never given back shows only when that goes.
device_can_go() {
	local point='at the end'

	echo unplug >"$rig/disturb" && transport_is_idle && check_alarms
}

disable_fatal_events() {
	local event

	for event in xprtrdma_frwr_alloc xprtrdma_prepsend_failed; do
		! is_known "the event $event: fatal" || echo 0 >"$tracing/events/rpcrdma/$event/enable"
	done
}

# sweep EFFECT[,EFFECT]... SITES [most=N] [after=SITE/N] SCENARIO [ARGUMENT]...
#
# SITES is a pattern. "most" limits the visits to each site that are tried, and
# "after" starts the count at that visit to that site. SCENARIO_prepare gets the
# arguments. SCENARIO_once reports through symptom(), and sets $incomplete if it
# ended early, as it may.
sweep() {
	local effects=$1 only="@(${2//,/|})" most=999 prelude='' prelude_rules=()
	local scenario points=() points_hit=0 point alarms started=$SECONDS

	shift 2
	while [[ $1 == *=* ]]; do
		case $1 in
		most=*) most=${1#*=} ;;
		after=*) prelude_rules+=("${1#*=}") && prelude+="pass ${1#*=};" ;;
		esac
		shift
	done
	prelude=${prelude//\// } scenario=$1
	defer disarm
	disable_fatal_events
	count_alarms
	"${scenario}_prepare" "${@:2}" || return
	[[ ! $skipped ]] || return 0
	survey || fail "the scenario fails with nothing wrong" || return

	for point in "${points[@]}"; do
		is_known "$point: fatal" || try_point || fail "$point: failed" || return
		((SECONDS - started < 30)) || { note "progress: $point" && started=$SECONDS; }
	done
	((points_hit)) || fail "no point was reached" || return
	device_can_go || return
	note "$case_name: $points_hit of ${#points[@]} points reached"
}
