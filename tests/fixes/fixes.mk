# SPDX-License-Identifier: GPL-2.0

FIXED_KERNEL = $(if $(filter file,$(origin KERNEL)),latest,$(KERNEL))
FIXES := $(BUILD)/fixes

# The cases of the faults that the quick suite does not meet
FIXED_FULL_CASES := conformance-empty-read-segment life-address-returns \
	life-bond-fails-over \
	life-listener-closes-on-request life-signal-keeps-credit \
	nfs-backchannel-is-freed nfs-callbacks-many \
	scripted-abandoned-credit scripted-second-reply
FIXED_RIG_CASES := buffers/callback-first-request callbacks/callback-call \
	client-failures/client-many-mrs client-failures/client-reconnect \
	client-failures/client-signal client-races/client-moved \
	life/life-server-closes-under-load server-failures/server-address-change \
	server-failures/server-chunks server-races/server-broken unplugged/*

WITH_FIXES = KERNEL='$(FIXED_KERNEL)' STRICT="$$(paste -sd, $(FIXES)/faults)" \
	WITH_MODULE=$(FIXES)/module/rpcrdma.ko

.PHONY: fixes check-fixes
fixes:
	@tests/fixes/write-patches '$(FIXED_KERNEL)' $(FIXES) $(if $(KSRC),'$(KSRC)')

check-fixes: fixes
	@tools/vm/kernel '$(FIXED_KERNEL)' rpcrdma $(FIXES)/tree $(FIXES)/module
	@$(MAKE) kselftest $(WITH_FIXES)
	@$(MAKE) kselftest-full $(WITH_FIXES) CASES='$(FIXED_FULL_CASES)'
	@set -f; [ '$(FIXED_KERNEL)' != 6.12 ] || \
		tests/transport/run --strict --source $(FIXES)/tree $(FIXED_RIG_CASES)
