# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Build the rig, and the transport with its calls sent through the rig.

transport=$top/tests/transport

has_option() {
	grep -q "^CONFIG_$1=y" "$kernel_headers/.config"
}

# Debug information would take most of the time, and the guest does without.
build_rig() {
	mkdir -p "$1"
	find "$1" -xtype l -delete
	ln -sft "$1" "$transport"/rig/*
	quietly kbuild "$1" CONFIG_DEBUG_INFO= CONFIG_DEBUG_INFO_BTF_MODULES= ||
		die "cannot build the rig for $kernel_release"
}

# build_instrumented TREE DIR: leave rig/rpcrdma_rig.ko and rpcrdma.ko in DIR.
build_instrumented() {
	local flags="-include $transport/rig/hooks.h"

	# gcov must count the source's branches, not those of what is inlined into it.
	[[ ! $with_coverage ]] || flags+=" -include $transport/rig/uncounted.h \
		-fno-early-inlining -fno-thread-jumps -D__NO_FORTIFY"
	build_rig "$2/rig"
	build_rpcrdma "$1" "$2" CONFIG_DEBUG_INFO= CONFIG_DEBUG_INFO_BTF_MODULES= \
		${with_coverage:+CONFIG_GCOV_KERNEL=y GCOV_PROFILE=y} \
		KBUILD_EXTRA_SYMBOLS="$2/rig/Module.symvers" KCFLAGS="$flags" >&2
}
